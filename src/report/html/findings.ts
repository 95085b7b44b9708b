import { formatPath } from '../../base/path.ts';
import { count } from '../../base/wording.ts';
import type { Action } from '../../engine/evaluation.ts';
import { tally, WORST_FIRST, worstFirst } from '../ranking.ts';
import { homeOf, type Report, type ReportedFinding } from '../report.ts';
import { markup, type Markup } from './markup.ts';

/** No namespace can have this name. */
const CLUSTER = '(cluster)';

export const MEANINGS: Readonly<Record<Action, string>> = {
  deny: 'would be refused',
  warn: 'to look into',
  patch: 'set in new Pods',
  audit: 'advice',
};

function row(finding: ReportedFinding): Markup {
  const { action, rule, kind, name, message, remedy, path } = finding;
  const home = homeOf(finding) || CLUSTER;
  return markup`<tr data-action="${action}" data-namespace="${home}" data-rule="${rule}">
<td><span class="tag ${action}">${action}</span></td>
<td><b>${name}</b> <small>${kind}${finding.namespace && ` in ${home}`}</small></td>
<td>${message} <span class="remedy">${remedy}</span></td>
<td>${rule} <small>${formatPath(path)}</small></td></tr>`;
}

function choice(field: string, counts: Iterable<readonly [string, number]>): Markup {
  const options = [...counts].map(([value, amount]) => markup`<option value="${value}">${value} (${amount})</option>`);
  return markup`<select name="${field}" aria-label="${field}"><option value="">Every ${field}</option>${options}</select>`;
}

export function findingsTable(findings: readonly ReportedFinding[]): Markup {
  if (findings.length === 0) return markup`<p class="card quiet">No findings.</p>`;
  const byName = (groupOf: (finding: ReportedFinding) => string): [string, number][] =>
    [...tally(findings, groupOf)].toSorted(([a], [b]) => a.localeCompare(b));
  const actions = tally(findings, ({ action }) => action);
  return markup`<form id="filters" role="search">
<input type="search" name="text" placeholder="Search names and messages" aria-label="Search">
${choice(
  'action',
  WORST_FIRST.map((action) => [action, actions.get(action) ?? 0]),
)}
${choice(
  'namespace',
  byName((finding) => homeOf(finding) || CLUSTER),
)}
${choice(
  'rule',
  byName(({ rule }) => rule),
)}
<output>${count(findings.length, 'finding')}</output></form>
<table><thead><tr><th>Action</th><th>Object</th><th>Finding and next step</th><th>Rule</th></tr></thead>
<tbody>${worstFirst(findings).map(row)}</tbody></table>
<button id="more" type="button" hidden>Show more</button>`;
}

/** What the findings leave unsaid. */
export function caveats({ errors, skipped, exceptions, notes = [] }: Report): Markup {
  const counted = (lines: readonly string[]): string[] =>
    [...tally(lines, String)].map(([line, objects]) => `${line} (${count(objects, 'object')})`);
  const lines = [
    ...errors.map(({ message }) => `Error: ${message}`),
    ...notes,
    ...counted(skipped.map(({ rule, reason }) => `Skipped [${rule}]: ${reason}`)),
    ...counted(
      exceptions.map(
        ({ rule, reason, expires }) => `Excepted [${rule}]${expires ? ` until ${expires}` : ''}: ${reason}`,
      ),
    ),
  ];
  if (lines.length === 0) return markup``;
  return markup`<section id="caveats"><h2>Not judged</h2><ul class="card">${lines.map((line) => markup`<li>${line}</li>`)}</ul></section>`;
}
