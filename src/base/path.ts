/** A place inside an object: field names and list positions. */
export type Path = readonly (string | number)[];

const PLAIN_FIELD = /^[A-Za-z_][\w-]*$/;

/** Writes a path as Kubernetes does in its own errors: `spec.containers[0].resources`. */
export function formatPath(path: Path): string {
  let text = '';
  for (const step of path) {
    if (typeof step === 'number') text += `[${step}]`;
    else if (!PLAIN_FIELD.test(step)) text += `[${JSON.stringify(step)}]`;
    else text += text === '' ? step : `.${step}`;
  }
  return text;
}

function escapeStep(step: string): string {
  return step.includes('~') || step.includes('/') ? step.replaceAll('~', '~0').replaceAll('/', '~1') : step;
}

/** Writes a path as a JSON Pointer (RFC 6901). */
export function formatPointer(path: Path): string {
  let pointer = '';
  for (const step of path) {
    pointer += `/${typeof step === 'number' ? step : escapeStep(step)}`;
  }
  return pointer;
}
