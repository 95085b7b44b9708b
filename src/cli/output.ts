import type { InputProblem } from '../base/input-error.ts';
import { painter, wantsColour, type Paint } from '../report/terminal.ts';
import { renderErrors } from '../report/text.ts';

export function paintFor(stream: NodeJS.WriteStream): Paint {
  return painter(wantsColour(stream, process.env));
}

export function printErrors(problems: readonly InputProblem[]): void {
  process.stderr.write(renderErrors(problems, paintFor(process.stderr)));
}

export function printWarning(warning: string): void {
  process.stderr.write(`warning: ${warning}\n`);
}
