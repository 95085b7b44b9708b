import { printable } from '../../base/printable.ts';
import { count, nameSome } from '../../base/wording.ts';
import { describeObject } from '../../report/sentences.ts';
import type { Paint, Style } from '../../report/terminal.ts';
import type { DrainPlan, Entry, Section } from './result.ts';

const SECTIONS: readonly (readonly [Section, string, Style])[] = [
  ['blocked', 'Evictions that do not finish', 'red'],
  ['stranded', 'Pods that are stranded', 'red'],
  ['down', 'Workloads that go fully down', 'yellow'],
  ['notReplaced', 'Pods that nothing replaces', 'yellow'],
  ['localData', 'Pods that lose local data', 'yellow'],
  ['preempted', 'Pods on other Nodes that are preempted', 'yellow'],
  ['needNewNodes', 'Pods that need a new Node', 'cyan'],
  ['returning', 'Pods that come back to a drained Node', 'yellow'],
];

/** In each section. JSON has all. */
const MOST_SHOWN = 20;

function entryLines(entry: Entry, { nodes }: DrainPlan, paint: Paint): string[] {
  const isPod = entry.pods.length === 1 && entry.pods[0] === entry.name;
  const pods = isPod ? [] : [nameSome(entry.pods)];
  const where = [...pods, ...(nodes.length > 1 ? [`when draining ${nameSome(entry.nodes)}`] : [])].join(', ');
  const heading = [
    paint('bold', describeObject(entry)),
    ...(where ? [paint('dim', where)] : []),
    ...(entry.certain ? [] : [paint('yellow', '(maybe)')]),
  ];
  const text = entry.remedy ? `${entry.message}; ${entry.remedy}` : entry.message;
  return [`  ${heading.join('  ')}`, `    ${printable(text)}`];
}

function sectionLines(plan: DrainPlan, [section, title, style]: (typeof SECTIONS)[number], paint: Paint): string[] {
  const entries = plan[section];
  const hidden = entries.length - MOST_SHOWN;
  if (entries.length === 0) return [];
  return [
    paint(style, title),
    ...entries.slice(0, MOST_SHOWN).flatMap((entry) => entryLines(entry, plan, paint)),
    ...(hidden > 0 ? [paint('dim', `  and ${hidden} more, which -o json lists`)] : []),
  ];
}

function conclusionOf({ verdict, hangs, strands, needNewNodes }: DrainPlan, paint: Paint): string {
  if (verdict === 'fine') {
    const condition = needNewNodes.length > 0 ? ', provided that the autoscaler adds Nodes' : '';
    return paint('green', `The drain finishes and strands no Pod${condition}.`);
  }
  const ending = { yes: 'hangs', maybe: 'may hang', no: 'finishes' }[hangs];
  const stranding = { yes: 'strands Pods', maybe: 'may strand Pods', no: '' }[strands];
  const both = stranding ? `${ending}, ${hangs === 'no' ? 'but' : 'and'} ${stranding}` : ending;
  return paint(verdict === 'depends' ? 'yellow' : 'red', `The drain ${both}.`);
}

export function renderText(plan: DrainPlan, paint: Paint): string {
  const { nodes, each, evictions, kubectlFlags, notes } = plan;
  const what = nodes.length === 1 ? `Node ${nodes[0]}` : `${count(nodes.length, 'Node')} (${nameSome(nodes)})`;
  const manner = nodes.length === 1 ? '' : each ? ' one at a time' : ' together';
  const hasDoubt = SECTIONS.some(([section]) => plan[section].some(({ certain }) => !certain));
  const remarks = [
    ...(hasDoubt
      ? ["Entries marked (maybe) depend on the scheduler's choices, on timing, or on the condition that they name."]
      : []),
    ...(kubectlFlags.length > 0 ? [`kubectl drain needs ${kubectlFlags.join(' ')}.`] : []),
    ...notes,
  ];
  const blocks = [
    [paint('bold', `Draining ${what}${manner}: ${count(evictions, 'Pod')} to evict`)],
    ...SECTIONS.map((section) => sectionLines(plan, section, paint)),
    [...remarks.map((remark) => paint('dim', remark)), conclusionOf(plan, paint)],
  ];
  return `${blocks.flatMap((lines) => lines.join('\n') || []).join('\n\n')}\n`;
}
