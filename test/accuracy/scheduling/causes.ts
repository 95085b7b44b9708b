/** The scheduler's words for a filter, and Plimsoll's. */
type Wordings = [scheduler: RegExp, plimsoll: RegExp][];

/** Only Nodes that the Pod selects get as far as these filters, so they are the scenario's own. */
const LATE: Wordings = [
  [/free ports/, /with host port \S+ in use/],
  [/Too many pods/, /at the limit of Pods/],
  [/Insufficient cpu/, /without \S+ cpu /],
  [/Insufficient memory/, /without \S+ memory /],
  [/Insufficient example\.com\/gpu/, /without \S+ example\.com\/gpu /],
  [/topology spread constraints \(missing required label\)/, /without the label (zone|host)-\d+(?![\d=])/],
  [/topology spread constraints(?! \()/, /at maxSkew/],
  [
    /match pod affinity rules/,
    /without a Pod that has|outside the first Pod's|without the label (zone|host)-\d+(?![\d=])/,
  ],
  [/match pod anti-affinity rules/, /barred by anti-affinity/],
  [/existing pods anti-affinity rules/, /barred by the anti-affinity of/],
];

const EARLY: Wordings = [
  [/were unschedulable/, /cordoned/],
  [/untolerated taint/, /with the taint/],
  [
    /node affinity\/selector|NodeAffinity|affinity terms conflict/,
    /without (the|a) label|with the excluded|not named|outside an (empty )?affinity/,
  ],
];

/** Whether a warning names a filter that stopped the Pod on the Nodes where it got furthest. */
export function namesReason(warning: string, reasons: string) {
  const given = (wordings: Wordings) => wordings.filter(([scheduler]) => scheduler.test(reasons));
  const nearest = given(LATE).length > 0 ? given(LATE) : given(EARLY);
  return nearest.some(([, plimsoll]) => plimsoll.test(warning.replace(/; [^;]*$/, '')));
}
