import type { Paint } from '../report/terminal.ts';

/** What a plan has found, ready to print. */
export interface PlanAnswer {
  /** Whether there is trouble ahead, which makes the exit code 1. */
  readonly hasTrouble: boolean;
  /** `format` is one of those that the command offers. */
  render(format: string, paint: Paint): string;
}
