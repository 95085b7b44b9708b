import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../support/eventually.ts';
import { container, pod, sized } from '../support/objects.ts';
import { verifyPatch } from '../support/verify-patch.ts';
import { reviewOf } from './reviews.ts';
import { patiently, type Rig } from './rig.ts';

/** An object, and the verdict that it must get. */
export interface Sample {
  object: any;
  allowed: boolean;
}

/** `api` makes dry runs, which fail closed. `direct` calls the webhook, and so goes on while the API server is away. */
export type Lane = 'api' | 'direct';

/** Within the LimitRanges of these tests, and short of a memory request. */
const SMALL = { requests: { cpu: '100m' }, limits: { cpu: '500m' } };
export const BAD_PROBE = { containers: [{ ...container(SMALL), readinessProbe: { httpGet: { port: 'nowhere' } } }] };
export const NO_HARM = { falseDenials: [], missedDenials: [], failedCalls: [], missingAuditLines: 0 };

const SAMPLES: Sample[] = [
  { object: pod(sized(SMALL)), allowed: true },
  { object: pod(BAD_PROBE), allowed: false },
];
let sent = 0;

export type Stream = ReturnType<typeof startStream>;

/** Sends admissions whose verdict is known, one at a time in each lane, and keeps count of all that goes wrong. */
export function startStream(rig: Rig, { lanes = ['api', 'direct'] as Lane[], pauseMs = 50 } = {}) {
  const samples = [...SAMPLES];
  const harm = { falseDenials: [] as string[], missedDenials: [] as string[], failedCalls: [] as string[] };
  const owedLines: string[] = [];
  const rounds = lanes.map(() => 0);
  let running = true;

  async function viaApi(object: any) {
    const { ok, body } = await rig.dryRun(object);
    if (!ok && !body.message.includes('denied the request')) throw new Error(body.message);
    if (ok && object.kind === 'Pod' && !body.spec.containers[0].resources.requests?.memory)
      throw new Error('no defaults');
    return { allowed: ok, message: body.message };
  }

  async function answer(stage: string, object: any) {
    const { status, body } = await rig.call(stage, reviewOf(object));
    if (status !== 200) throw new Error(`${status}: ${body.error}`);
    return body.response;
  }

  async function directly(object: any) {
    const { patch } = object.kind === 'Pod' ? await answer('mutate', object) : { patch: btoa('[]') };
    if (!patch) throw new Error('no defaults');
    const { allowed, status } = await answer('validate', verifyPatch(object, JSON.parse(atob(patch))));
    return { allowed, message: status?.message };
  }

  async function admit(lane: Lane, sample: Sample) {
    const name = `stream-${++sent}`;
    const object = rig.placed({ ...sample.object, metadata: { ...sample.object.metadata, name } });
    try {
      const { allowed, message } = await (lane === 'api' ? viaApi : directly)(object);
      owedLines.push(`validate ${name}`, ...(object.kind === 'Pod' ? [`mutate ${name}`] : []));
      if (allowed !== sample.allowed) harm[allowed ? 'missedDenials' : 'falseDenials'].push(`${name}: ${message}`);
    } catch (error) {
      harm.failedCalls.push(`${name} (${lane}): ${String(error)}`);
    }
  }

  const clients = lanes.map(async (lane, index) => {
    for (; running; rounds[index]!++) {
      for (const sample of samples) await admit(lane, sample).then(() => sleep(pauseMs));
    }
  });

  function missingLines() {
    const logged = new Set(rig.plimsoll.admissions().map(({ stage, name }) => `${stage} ${name}`));
    return owedLines.filter((line) => !logged.has(line)).length;
  }

  async function halt() {
    running = false;
    await Promise.all(clients);
  }

  return {
    add: (sample: Sample) => void samples.push(sample),
    reviews: () => owedLines.length,
    halt,

    /** Waits until every lane has sent every sample from start to end. */
    async flow() {
      const before = [...rounds];
      await patiently(() => rounds.every((count, index) => count >= before[index]! + 2));
    },

    /** Ends the stream. Compare the result with `NO_HARM`. */
    async stop({ waitForLog = true } = {}) {
      await halt();
      if (waitForLog) await eventually(() => missingLines() === 0).catch(() => undefined);
      return { ...harm, missingAuditLines: missingLines() };
    },
  };
}
