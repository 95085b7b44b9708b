import { formatPath } from '../base/path.ts';
import { printable } from '../base/printable.ts';
import { countByAction } from './counts.ts';
import type { Report } from './report.ts';

/** JSON that is safe on a terminal: `JSON.stringify` alone leaves the controls above ASCII as they are. */
export function printJson(value: unknown, indent = 2): string {
  return `${JSON.stringify(value, undefined, indent).replace(/[\u007f-\uffff]+/g, printable)}\n`;
}

/** `more` holds further keys of the object. */
export function renderJson(report: Report, more: object = {}): string {
  const findings = report.findings.map((finding) => {
    const { rule, action, wouldBe, kind, namespace, name, message, remedy, file, line, column, renderedFrom } = finding;
    const path = formatPath(finding.path);
    return { rule, action, wouldBe, kind, namespace, name, path, message, remedy, file, line, column, renderedFrom };
  });
  const filter = report.filter && { ...report.filter, hidden: countByAction(report.filter.hidden) };
  const baseline = report.baseline && { ...report.baseline, known: countByAction(report.baseline.known) };
  return printJson({ ...report, findings, filter, baseline, judged: undefined, ...more });
}
