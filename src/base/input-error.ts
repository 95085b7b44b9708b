/** One thing wrong with what the user gave us, and where it is. Lines and columns count from 1. */
export interface InputProblem {
  readonly message: string;
  readonly file?: string | undefined;
  readonly line?: number | undefined;
  readonly column?: number | undefined;
}

/** Bad input or usage: shown without a stack trace, and exit code 2. Its message has one line per problem. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly problems: readonly InputProblem[];

  constructor(problems: string | InputProblem | InputProblem[]) {
    const all = typeof problems === 'string' ? [{ message: problems }] : [problems].flat();
    super(all.map(describeProblem).join('\n'));
    this.problems = all;
  }
}

/** `file:line:column`, as far as they are known: the form that editors and terminals link. */
export function describePlace({ file, line, column }: Omit<InputProblem, 'message'>): string {
  return [file, line, column].filter((part) => part !== undefined).join(':');
}

export function describeProblem(problem: InputProblem): string {
  const place = describePlace(problem);
  return place === '' ? problem.message : `${place}: ${problem.message}`;
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new InputError(String(thrown));
}
