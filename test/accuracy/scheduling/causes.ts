/** The scheduler's words for a filter, and Plimsoll's. */
type Wordings = [scheduler: RegExp, plimsoll: RegExp][];

/** Only Nodes that the Pod selects get as far as these filters, so they are the scenario's own. */
const LATE: Wordings = [
  [/free ports/, /ha(s|ve) host port \S+ in use/],
  [/Too many pods/, /the maximum number of Pods/],
  [/Insufficient cpu/, /allocatable cpu | cpu left to request/],
  [/Insufficient memory/, /allocatable memory | memory left to request/],
  [/Insufficient example\.com\/gpu/, /allocatable example\.com\/gpu | example\.com\/gpu left to request/],
  [/topology spread constraints \(missing required label\)/, /lacks? the label (zone|host)-\d+(?![\d=])/],
  [/topology spread constraints(?! \()/, /would exceed maxSkew/],
  [/match pod affinity rules/, /no Pod with|outside the first Pod's|lacks? the label (zone|host)-\d+(?![\d=])/],
  [/match pod anti-affinity rules/, /ruled out by anti-affinity/],
  [/existing pods anti-affinity rules/, /ruled out by the anti-affinity of/],
];

const EARLY: Wordings = [
  [/were unschedulable/, /cordoned/],
  [/untolerated taint/, /\d (Nodes? )?ha(s|ve) the taint/],
  [
    /node affinity\/selector|NodeAffinity|affinity terms conflict/,
    /lacks? (the|a) label|ha(s|ve) the excluded|not named|fails? (an empty|a node) affinity/,
  ],
];

/** Whether a warning names a filter that stopped the Pod on the Nodes where it got furthest. */
export function namesReason(warning: string, reasons: string) {
  const given = (wordings: Wordings) => wordings.filter(([scheduler]) => scheduler.test(reasons));
  const nearest = given(LATE).length > 0 ? given(LATE) : given(EARLY);
  return nearest.some(([, plimsoll]) => plimsoll.test(warning.replace(/; [^;]*$/, '')));
}
