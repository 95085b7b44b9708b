import { fitsAnyGlob } from '../base/glob.ts';
import type { Entry } from './entry.ts';

/** Values of one field are alternatives, and every field that is given has to match. */
export interface Filter {
  readonly rule?: readonly string[] | undefined;
  readonly action?: readonly string[] | undefined;
  readonly namespace?: readonly string[] | undefined;
  readonly user?: readonly string[] | undefined;
  readonly since?: Date | undefined;
  readonly until?: Date | undefined;
  /** False leaves dry runs out. */
  readonly dryRuns?: boolean | undefined;
}

/** Gives a matching decision with only its matching findings, exceptions and skipped rules. */
export function narrowerFor(filter: Filter): (entry: Entry) => Entry | undefined {
  const { rule, action, namespace = ['*'], user = ['*'], since, until, dryRuns = true } = filter;
  const wants = (id: string, what: string): boolean => (rule?.includes(id) ?? true) && (action?.includes(what) ?? true);
  return (entry) => {
    const time = Date.parse(entry.time);
    if ((since && time < since.getTime()) || (until && time >= until.getTime())) return undefined;
    if (!fitsAnyGlob(namespace, entry.namespace) || !fitsAnyGlob(user, entry.user) || (entry.dryRun && !dryRuns))
      return undefined;
    if (rule === undefined && action === undefined) return entry;
    const findings = entry.findings.filter((one) => wants(one.rule, one.action));
    const exceptions = entry.exceptions?.filter((one) => wants(one.rule, 'excepted'));
    const skipped = entry.skipped?.filter((one) => wants(one.rule, 'skipped'));
    return findings.length > 0 || exceptions?.length || skipped?.length
      ? { ...entry, findings, exceptions, skipped }
      : undefined;
  };
}
