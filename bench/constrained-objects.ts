import { defined } from './defined.ts';
import { collection, meta, namespaceOf, simulatedCluster, type Collection, type Size } from './simulated-objects.ts';

const CONSTRAINED_EVERY = 4;
const AUTOSCALED_EVERY = 3;

const selectorOf = (app: string): object => ({ matchLabels: { 'app.kubernetes.io/name': app } });

/** The fields of a Pod spec that keep a workload's Pods on different Nodes, and spread over the zones. */
function placementOf(app: string): string {
  const labelSelector = selectorOf(app);
  const apart = [{ topologyKey: 'kubernetes.io/hostname', labelSelector }];
  const placement = {
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } },
    topologySpreadConstraints: [
      { topologyKey: 'topology.kubernetes.io/zone', maxSkew: 2, whenUnsatisfiable: 'DoNotSchedule', labelSelector },
    ],
  };
  return JSON.stringify(placement).slice(1, -1);
}

function withPlacement({ count, json }: Collection, workloads: number): Collection {
  return {
    count,
    json(index) {
      const workload = Math.floor((index * workloads) / count);
      if (workload % CONSTRAINED_EVERY !== 0) return json(index);
      return json(index).replace('"containers":', `${placementOf(`service-${workload}`)},$&`);
    },
  };
}

/** The simulated cluster with what makes a plan work hard: PDBs, autoscalers, anti-affinity and spreads. */
export function constrainedCluster(size: Size): Record<string, Collection> {
  const cluster = simulatedCluster(size);
  const workloadOf = (index: number): Record<string, string> => ({
    ns: namespaceOf(index, size),
    app: `service-${index}`,
  });
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: '@app@' };
  return {
    ...cluster,
    deployments: withPlacement(defined(cluster.deployments), size.workloads),
    replicasets: withPlacement(defined(cluster.replicasets), size.workloads),
    pods: withPlacement(defined(cluster.pods), size.workloads),
    poddisruptionbudgets: collection(
      size.workloads,
      { metadata: meta('@app@'), spec: { maxUnavailable: 1, selector: selectorOf('@app@') } },
      workloadOf,
    ),
    horizontalpodautoscalers: collection(
      size.workloads / AUTOSCALED_EVERY,
      { metadata: meta('@app@'), spec: { scaleTargetRef, minReplicas: 5, maxReplicas: 10 } },
      (index) => workloadOf(index * AUTOSCALED_EVERY),
    ),
  };
}
