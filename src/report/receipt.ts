import { isJsonObject } from '../base/decode.ts';

/** On a dry run, this annotation asks each stage to say that it was reached, whatever the policy. */
export const RECEIPT_ANNOTATION = 'plimsoll.dev/verify';

export function asksForReceipt(object: unknown): boolean {
  if (!isJsonObject(object) || !isJsonObject(object.metadata)) return false;
  const { annotations } = object.metadata;
  return isJsonObject(annotations) && annotations[RECEIPT_ANNOTATION] === 'true';
}

/** Sent as a warning, the one part of an answer that reaches the client whether or not the object is admitted. */
export function receipt(stage: string, policyDigest: string): string {
  return `[plimsoll] reached at /${stage} with policy ${policyDigest}`;
}

/** The digests of the policies that answered at this stage. */
export function digestsAt(stage: string, warnings: readonly string[]): string[] {
  const start = receipt(stage, '');
  return warnings.filter((warning) => warning.startsWith(start)).map((warning) => warning.slice(start.length));
}
