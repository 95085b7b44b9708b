import {
  listOf,
  optional,
  optionalInteger,
  optionalIntOrString,
  optionalText,
  shape,
  text,
  textList,
  type Decoder,
} from '../../base/decode.ts';

interface Endpoint {
  readonly port?: number | string;
  readonly host?: string;
}

interface Header {
  readonly name: string;
  readonly value: string;
}

interface HttpGet extends Endpoint {
  readonly path?: string;
  readonly httpHeaders: readonly Header[];
}

interface Grpc {
  readonly port?: number;
  readonly service?: string;
}

interface Exec {
  readonly command: readonly string[];
}

export interface Probe {
  readonly httpGet?: HttpGet;
  readonly tcpSocket?: Endpoint;
  readonly grpc?: Grpc;
  readonly exec?: Exec;
  readonly initialDelaySeconds?: number;
  readonly periodSeconds?: number;
  readonly failureThreshold?: number;
}

export const PROBE_TYPES = ['startup', 'readiness', 'liveness'] as const;
export type ProbeType = (typeof PROBE_TYPES)[number];
export const PROBE_FIELD = { startup: 'startupProbe', readiness: 'readinessProbe', liveness: 'livenessProbe' } as const;

const endpoint = { port: optionalIntOrString, host: optionalText };
const httpHeaders = listOf(shape<Header>({ name: text, value: text }));

export const probe: Decoder<Probe | undefined> = optional(
  shape<Probe>({
    httpGet: optional(shape<HttpGet>({ ...endpoint, path: optionalText, httpHeaders })),
    tcpSocket: optional(shape<Endpoint>(endpoint)),
    grpc: optional(shape<Grpc>({ port: optionalInteger, service: optionalText })),
    exec: optional(shape<Exec>({ command: textList })),
    initialDelaySeconds: optionalInteger,
    periodSeconds: optionalInteger,
    failureThreshold: optionalInteger,
  }),
);

/** With the API server's defaults, which also replace a zero. */
export function timingOf({ periodSeconds, failureThreshold }: Probe): { period: number; failures: number } {
  return { period: periodSeconds || 10, failures: failureThreshold || 3 };
}
