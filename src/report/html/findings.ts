import { formatPath } from '../../base/path.ts';
import { count } from '../../base/wording.ts';
import { RULES } from '../../rules/index.ts';
import { isPressing, rulesOn, tally, TOPIC_TITLES, topicOf, TOPICS, type Topic } from '../ranking.ts';
import { homeOf, type Report, type ReportedFinding } from '../report.ts';
import { describeObject, describeWouldBe, type Group } from '../sentences.ts';
import { markup, type Markup } from './markup.ts';

/** No namespace can have this name. */
const CLUSTER = '(cluster)';

/** Paths and selectors have no spaces, and would wrap in the middle of a word. */
function breakable(text: string, at: RegExp): Markup[] {
  return text.split(at).map((part, index) => markup`${index > 0 && markup`<wbr>`}${part}`);
}

function row(finding: ReportedFinding): Markup {
  const { action, wouldBe, rule, kind, name, message, remedy, path } = finding;
  const home = homeOf(finding) || CLUSTER;
  return markup`<tr data-topic="${topicOf(finding)}" data-namespace="${home}" data-rule="${rule}">
<td><span class="tag ${action}">${action}</span> ${wouldBe && markup`<small>${describeWouldBe(wouldBe)}</small>`}</td>
<td><b>${name}</b> <small>${kind}${finding.namespace && ` in ${home}`}</small></td>
<td>${breakable(message, /(?<=,)(?=\S)/)} <span class="remedy">${remedy}</span></td>
<td><small>${breakable(formatPath(path), /(?=\.)/)}</small></td></tr>`;
}

function ruleGroup(findings: Group<ReportedFinding>): Markup {
  const [first] = findings;
  const objects = new Set(findings.map(describeObject)).size;
  const summary = RULES.find(({ id }) => id === first.rule)?.summary;
  return markup`<details class="rule"${isPressing(topicOf(first)) && ' open'}><summary><b>${first.rule}</b>
<span>${count(findings.length, 'finding')}${objects < findings.length && ` on ${count(objects, 'object')}`}</span> <small>${summary}</small></summary>
<table><tbody>${findings.map(row)}</tbody></table><button type="button" hidden></button></details>`;
}

function topicSection(topic: Topic, findings: readonly ReportedFinding[]): Markup {
  const groups = rulesOn(topic, findings).map(ruleGroup);
  if (groups.length === 0) return markup``;
  return markup`<div class="topic"><h3 class="${topic}">${TOPIC_TITLES[topic]}</h3>${groups}</div>`;
}

function choice(field: string, all: string, options: readonly (readonly [value: string, label: string])[]): Markup {
  const items = options.map(([value, label]) => markup`<option value="${value}">${label}</option>`);
  return markup`<select name="${field}" aria-label="${field}"><option value="">${all}</option>${items}</select>`;
}

/** By what they mean and then by rule. Patches and advice are folded away. */
export function findingGroups(findings: readonly ReportedFinding[]): Markup {
  if (findings.length === 0) return markup`<p class="card quiet">No findings.</p>`;
  const byName = (groupOf: (finding: ReportedFinding) => string): [string, string][] =>
    [...tally(findings, groupOf)]
      .toSorted(([a], [b]) => a.localeCompare(b))
      .map(([value, amount]) => [value, `${value} (${amount})`]);
  const topics = TOPICS.map((topic) => [topic, TOPIC_TITLES[topic]] as const);
  const namespaces = byName((finding) => homeOf(finding) || CLUSTER);
  const rules = byName(({ rule }) => rule);
  return markup`<form id="filters" role="search">
<input type="search" name="text" placeholder="Search names and messages" aria-label="Search">
${choice('topic', 'Every finding', topics)}${choice('namespace', 'Every namespace', namespaces)}${choice('rule', 'Every rule', rules)}
<output>${count(findings.length, 'finding')}</output></form>
${TOPICS.map((topic) => topicSection(topic, findings))}`;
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
  return markup`<section id="caveats"><h2>Not checked</h2><ul class="card">${lines.map((line) => markup`<li>${line}</li>`)}</ul></section>`;
}
