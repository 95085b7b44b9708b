import { describeAutoscaler } from '../../kube/objects/autoscaler.ts';
import { containersOf } from '../../kube/pod/pod.ts';
import { measureOf } from '../../kube/admission/quota.ts';
import { setsRequest } from '../../kube/objects/vertical-autoscaler.ts';
import { asTarget } from '../../snapshot/autoscalers.ts';
import type { Forecast } from './forecast.ts';
import type { QuotaContext } from './ledger.ts';

/** A VerticalPodAutoscaler rewrites the requests of each new Pod, and its limits in proportion. */
function resizing({ plan: { workload, pod }, line }: Forecast, { cluster }: QuotaContext): string | undefined {
  const resource = measureOf(line.key)?.resource;
  if (resource === undefined) return undefined;
  const names = containersOf(pod.spec).map(({ container }) => container.name);
  const vpa = cluster
    .peekOwned('VerticalPodAutoscaler', workload.namespace, asTarget(workload))
    .find((one) => !one.deleting && names.some((name) => setsRequest(one, name, resource)));
  return vpa && `VerticalPodAutoscaler "${vpa.name}" makes the Pods smaller`;
}

/** An HPA, KEDA's too, at once brings replicas above its maximum down to it. */
function scalingDown(forecast: Forecast, { cluster }: QuotaContext): string | undefined {
  const { workload, wanted } = forecast.plan;
  const hpa = cluster
    .peekOwned('HorizontalPodAutoscaler', workload.namespace, asTarget(workload))
    .find(({ deleting, maxReplicas }) => !deleting && maxReplicas < wanted);
  if (hpa === undefined) return undefined;
  const atMaximum = { wanted: hpa.maxReplicas };
  const fits = forecast.shortfall(atMaximum) === 0n && forecast.rolloutShortfall(atMaximum) === 0n;
  return fits ? `${describeAutoscaler(hpa)} scales it down` : undefined;
}

/** Pods that are there before their workload may be adopted, or be left from a deleted one of the same name. */
function predecessor({ plan: { old, wanted, staying, outgoing }, each, room }: Forecast): string | undefined {
  const findsPods = old === undefined && staying.length + outgoing.length > 0;
  return findsPods && BigInt(wanted) * each <= room ? 'its earlier Pods are being deleted' : undefined;
}

/** A StatefulSet makes the missing Pods below its partition from the revision before. */
function partition({ plan: { addsOutdated } }: Forecast): string | undefined {
  return addsOutdated ? 'the Pods below the partition, which keep the old template, need less' : undefined;
}

/** What may yet make a failing forecast wrong, as the end of a message. Empty if it is certain. */
export function doubtAbout(forecast: Forecast, context: QuotaContext): string {
  const doubt =
    predecessor(forecast) ?? partition(forecast) ?? resizing(forecast, context) ?? scalingDown(forecast, context);
  return doubt === undefined ? '' : `, unless ${doubt}`;
}
