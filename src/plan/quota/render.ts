import { dump } from 'js-yaml';
import { printable } from '../../base/printable.ts';
import { formatQuantity } from '../../kube/core/quantity.ts';
import { printJson } from '../../report/json.ts';
import { driversOf } from './drivers.ts';
import { STAGES } from './need.ts';
import type { QuotaProblem } from './problems.ts';
import type { SizedQuota } from './quotas.ts';
import type { Sizing } from './sizing.ts';

export interface QuotaPlan extends Sizing {
  /** Undefined for manifests that name none. */
  readonly namespace: string | undefined;
  readonly headroom: number;
  readonly problems: readonly QuotaProblem[];
  readonly notes: readonly string[];
}

const DRIVERS_IN_JSON = 100;

function quotaJson({ quota, object, hard, proposed, needs }: SizedQuota): object {
  const stages = STAGES.map((stage) => {
    const { rows, others } = driversOf(needs, stage, DRIVERS_IN_JSON);
    const total = Object.fromEntries(
      needs.map(({ limit: { key }, totals }) => [key, formatQuantity(totals[stage], key)]),
    );
    const drivers = rows.map(({ driver, pods, sidecars, amounts }) => ({
      kind: driver.object.kind,
      name: driver.object.name,
      pods,
      sidecars,
      amounts: Object.fromEntries([...amounts].map(([key, amount]) => [key, formatQuantity(amount, key)])),
    }));
    return [stage, { total, drivers, otherDrivers: others }] as const;
  });
  return { name: quota.name, current: object === undefined ? null : hard, proposed, needs: Object.fromEntries(stages) };
}

export function renderJson({ namespace, headroom, quotas, objects, problems, notes }: QuotaPlan): string {
  return printJson({ namespace: namespace ?? null, headroom, quotas: quotas.map(quotaJson), objects, problems, notes });
}

/** What the figures leave out goes along as comments, for whoever reviews the file. */
export function renderYaml({ objects, headroom, problems, notes }: QuotaPlan): string {
  const remarks = [
    `Sized by plimsoll plan quota, with ${headroom}% headroom.`,
    ...problems.filter(({ isCured }) => !isCured).map(({ message }) => message),
    ...notes,
  ];
  const documents = objects.map((object) => dump(object, { lineWidth: -1, noRefs: true, skipInvalid: true }));
  return remarks.map((remark) => `# ${printable(remark)}\n`).join('') + documents.join('---\n');
}
