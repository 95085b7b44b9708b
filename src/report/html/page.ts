import { hash } from 'node:crypto';
import { count } from '../../base/wording.ts';
import { tally, WORST_FIRST } from '../ranking.ts';
import { homeOf, type Scan } from '../report.ts';
import { namespaceCard, podsIn, qosBar, strainOf } from './capacity.ts';
import { caveats, findingsTable, MEANINGS } from './findings.ts';
import { markup, Markup } from './markup.ts';
import { overviewOf, type NamespaceOverview, type QosMix } from './overview.ts';
import { SCRIPT } from './script.ts';
import { STYLE } from './style.ts';

/** The rest are folded away, so that the findings stay within reach. */
const OPEN_CARDS = 6;

function allowing(source: string): string {
  return `'sha256-${hash('sha256', source, 'base64')}'`;
}

function totalOf(overviews: readonly NamespaceOverview[]): QosMix {
  const sum = (name: keyof QosMix): number => overviews.reduce((pods, { qos }) => pods + qos[name], 0);
  return { Guaranteed: sum('Guaranteed'), Burstable: sum('Burstable'), BestEffort: sum('BestEffort') };
}

function headline({ report: { findings, errors } }: Scan, overviews: readonly NamespaceOverview[]): string {
  const failures = findings.filter(({ rule }) => rule === 'runtime-failure');
  const failing = tally(failures, ({ kind, namespace, name }) => `${kind}/${namespace}/${name}`).size;
  const strained = overviews.filter((overview) => strainOf(overview) > 0).length;
  const sentences = [
    errors.length > 0 && 'The scan is incomplete.',
    failing > 0 && `${count(failing, 'workload')} ${failing === 1 ? 'is' : 'are'} failing.`,
    strained > 0 && `${count(strained, 'namespace')} ${strained === 1 ? 'needs' : 'need'} more quota than there is.`,
  ];
  return sentences.filter(Boolean).join(' ') || `${count(findings.length, 'finding')}.`;
}

/** One page that loads nothing. Its content security policy lets only its own style and script apply. */
export function renderPage(scan: Scan): string {
  const { report, environment, namespaces, server } = scan;
  const byAction = tally(report.findings, ({ action }) => action);
  const byNamespace = tally(report.findings, homeOf);
  const urgencyOf = (one: NamespaceOverview): number => strainOf(one) + Number(one.demands.length > 0);
  const overviews = namespaces
    .map((namespace) => overviewOf(namespace, environment))
    .toSorted((a, b) => urgencyOf(b) - urgencyOf(a) || podsIn(b.qos) - podsIn(a.qos));
  const cards = overviews.map((one) => namespaceCard(one, byNamespace.get(one.namespace) ?? 0));
  const folded = cards.slice(OPEN_CARDS);
  const total = totalOf(overviews);
  const time = `${environment.now.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const tiles = WORST_FIRST.map(
    (action) => markup`<a class="card tile" href="#findings" data-show-action="${action}">
<b class="${action}">${byAction.get(action) ?? 0}</b><span>${action}: ${MEANINGS[action]}</span></a>`,
  );
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${allowing(STYLE)}; script-src ${allowing(SCRIPT)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Plimsoll scan, ${time}</title><style>${new Markup(STYLE)}</style></head>
<body><header id="top"><p><b>Plimsoll scan</b> · ${server} · ${time} · policy ${environment.policy.digest} ·
${count(report.summary.objects, 'object')} in ${count(namespaces.length, 'namespace')}</p>
<h1>${headline(scan, overviews)}</h1></header>
<main><section id="summary">${tiles}<div class="card" id="mix"><span>Quality of service of ${count(podsIn(total), 'Pod')}</span>${qosBar(total)}</div></section>
<section><h2>Namespaces <small>The upright line is the quota's limit. A rollout adds the largest surge of any one workload.</small></h2>
<div class="cards">${cards.slice(0, OPEN_CARDS)}</div>
${folded.length > 0 && markup`<details><summary>${count(folded.length, 'more namespace')}</summary><div class="cards">${folded}</div></details>`}</section>
<section id="findings"><h2>Findings</h2>${findingsTable(report.findings)}</section>
${caveats(report)}</main><script>${new Markup(SCRIPT)}</script></body></html>
`.text;
}
