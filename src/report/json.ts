import { formatPath } from '../base/path.ts';
import { printable } from '../base/printable.ts';
import type { Report } from './report.ts';

/** JSON that is safe on a terminal: `JSON.stringify` alone leaves the controls above ASCII as they are. */
export function printJson(value: unknown, indent = 2): string {
  return `${JSON.stringify(value, undefined, indent).replace(/[\u007f-\uffff]+/g, printable)}\n`;
}

export function renderJson(report: Report): string {
  const findings = report.findings.map((finding) => {
    const { rule, action, kind, namespace, name, path, message, remedy, file, line, column } = finding;
    return { rule, action, kind, namespace, name, path: formatPath(path), message, remedy, file, line, column };
  });
  return printJson({ ...report, findings, judged: undefined });
}
