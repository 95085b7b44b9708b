import { decodeAt, listOf, optionalInteger, optionalText, text, valueAt, type JsonObject } from '../../base/decode.ts';
import type { Path } from '../../base/path.ts';

export const RESOURCE_METRICS = 'metrics.k8s.io';
export const CUSTOM_METRICS = 'custom.metrics.k8s.io';
export const EXTERNAL_METRICS = 'external.metrics.k8s.io';

/** One thing that an autoscaler measures. */
export interface Metric {
  /** The API group that has to serve it. */
  readonly api: string;
  /** Where the autoscaler states it. */
  readonly path: Path;
  /** For a resource metric: cpu or memory. */
  readonly resource?: string | undefined;
  /** The one container that is measured, in place of the whole Pod. */
  readonly container?: string | undefined;
  /** Whether the target is a percentage of the request. */
  readonly utilization?: boolean | undefined;
}

/** Where `autoscaling/v1` keeps the metrics that it has no field for. */
const V1_METRICS = 'autoscaling.alpha.kubernetes.io/metrics';
const V1_METRICS_PATH = ['metadata', 'annotations', V1_METRICS];
const V1_CPU_PATH = ['spec', 'targetCPUUtilizationPercentage'];

function metric(value: unknown): Omit<Metric, 'path'> {
  const type = decodeAt(value, ['type'], text);
  if (type === 'External') return { api: EXTERNAL_METRICS };
  if (type !== 'Resource' && type !== 'ContainerResource') return { api: CUSTOM_METRICS };
  const field = type === 'Resource' ? 'resource' : 'containerResource';
  const percent =
    decodeAt(value, [field, 'target', 'averageUtilization'], optionalInteger) ??
    decodeAt(value, [field, 'targetAverageUtilization'], optionalInteger);
  return {
    api: RESOURCE_METRICS,
    resource: decodeAt(value, [field, 'name'], text),
    container: decodeAt(value, [field, 'container'], optionalText),
    utilization: percent !== undefined,
  };
}

function annotatedMetrics(object: JsonObject): Metric[] {
  const written = valueAt(object, V1_METRICS_PATH);
  if (typeof written !== 'string') return [];
  try {
    return listOf(metric)(JSON.parse(written)).map((one) => ({ ...one, path: V1_METRICS_PATH }));
  } catch {
    // The API server ignores an annotation that it cannot parse, too.
    return [];
  }
}

function cpuUtilization(path: Path): Metric {
  return { api: RESOURCE_METRICS, resource: 'cpu', utilization: true, path };
}

/** An HPA that states no metric scales on cpu utilization. */
export function readHpaMetrics(object: JsonObject): Metric[] {
  const listed = decodeAt(object, ['spec', 'metrics'], listOf(metric));
  if (listed.length > 0) return listed.map((one, index) => ({ ...one, path: ['spec', 'metrics', index] }));
  const metrics = annotatedMetrics(object);
  if (decodeAt(object, V1_CPU_PATH, optionalInteger) !== undefined) metrics.push(cpuUtilization(V1_CPU_PATH));
  return metrics.length > 0 ? metrics : [cpuUtilization(['spec'])];
}
