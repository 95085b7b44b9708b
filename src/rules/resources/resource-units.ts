import * as z from 'zod';
import type { Path } from '../../base/path.ts';
import { formatQuantity, isBytes, ONE, type Milli } from '../../kube/core/quantity.ts';
import { amountOf, SIDE_NOUN, SIDES, type Resources } from '../../kube/core/resources.ts';
import { containersOf, describeContainer } from '../../kube/pod/pod.ts';
import type { Problem } from '../problem.ts';
import { defineRule } from '../rule.ts';

const MEBIBYTE: Milli = 1024n * 1024n * ONE;
/** Larger fractions come from values such as `0.1Gi`, which are meant. */
const SMALLEST_MEANT_BYTES: Milli = MEBIBYTE / 16n;

interface UnitMistake {
  readonly meaning: string;
  readonly meant: string;
}

function mistakeIn(resource: string, amount: Milli, maxCores: number): UnitMistake | undefined {
  if (amount <= 0n) return undefined;
  if (resource === 'cpu') {
    if (amount < BigInt(maxCores) * ONE || amount % ONE !== 0n) return undefined;
    const meant = amount % MEBIBYTE === 0n ? amount / MEBIBYTE : amount / ONE;
    return { meaning: `${amount / ONE} whole cores`, meant: `${meant}m` };
  }
  if (!isBytes(resource) || amount >= SMALLEST_MEANT_BYTES) return undefined;
  // The API server rewrites `2000m` as `2`, so a few bytes were most likely thousandths or gibibytes.
  if (amount % ONE !== 0n) return { meaning: `${Number(amount) / Number(ONE)} bytes`, meant: `${amount}Mi` };
  const bytes = amount / ONE;
  return { meaning: `${bytes} bytes`, meant: bytes <= 16n ? `${bytes}Gi` : `${bytes}Mi` };
}

function* mistakesOf(label: string, path: Path, stated: Resources, maxCores: number): Iterable<Problem> {
  for (const side of SIDES) {
    for (const resource in stated[side]) {
      const amount = amountOf(stated[side], resource) ?? 0n;
      const mistake = mistakeIn(resource, amount, maxCores);
      if (mistake === undefined) continue;
      yield {
        path: [...path, 'resources', side, resource],
        message: `${label} has ${resource} ${SIDE_NOUN[side]} ${formatQuantity(amount, resource)}, which is ${mistake.meaning}`,
        remedy: `write ${mistake.meant} if that is what you mean`,
      };
    }
  }
}

export const resourceUnits = defineRule({
  id: 'resource-units',
  summary: 'Finds mistakes in units, such as `memory: 512m` or `cpu: 500`.',
  why:
    '`512m` of memory is half a byte, `512` is 512 bytes, and `cpu: 500` is 500 cores. Kubernetes accepts all three, ' +
    'and the Pod then never starts. Memory and storage below 64Ki count as mistakes.',
  defaultMode: 'warn',
  options: z.strictObject({
    suspectCores: z.int().min(2).default(100).describe('Whole numbers of cores from this one up count as mistakes.'),
  }),
  needs: [],
  on: ['resize'],
  example: {
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers:
    - name: app
      image: nginx
      resources: { requests: { cpu: 500, memory: 512m } }`,
  },

  *checkPod({ prediction }, { options: { suspectCores } }) {
    const { spec } = prediction.written;
    for (const placed of containersOf(spec)) {
      yield* mistakesOf(describeContainer(placed), placed.path, placed.container.resources, suspectCores);
    }
    if (spec.resources !== undefined) yield* mistakesOf('the Pod', ['spec'], spec.resources, suspectCores);
  },
});
