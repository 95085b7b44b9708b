import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { verifyPatch } from '../support/verify-patch.ts';

export interface Stream {
  stage: 'mutate' | 'validate';
  reviews: any[];
  /** Throws unless the response to the first review is right. */
  expectRight(response: any): void;
}

const VARIANTS = 2000;

export const captured = (name: string) =>
  JSON.parse(readFileSync(new URL(`../fixtures/reviews/${name}.json`, import.meta.url), 'utf8'));

function patching(reviews: any[]): Stream {
  const expectRight = ({ patch }: any) => {
    const { spec } = verifyPatch(reviews[0].request.object, JSON.parse(Buffer.from(patch, 'base64').toString())) as any;
    assert.equal(spec.automountServiceAccountToken, false);
    assert.doesNotMatch(JSON.stringify(spec), /kube-api-access/);
    for (const { resources } of spec.containers) assert.equal(resources.requests.memory, '128Mi');
  };
  return { stage: 'mutate', reviews, expectRight };
}

function passing(reviews: any[]): Stream {
  return {
    stage: 'validate',
    reviews,
    expectRight: ({ allowed, warnings = [] }) => assert.deepEqual([allowed, warnings], [true, []]),
  };
}

/** No two share a name, a label, an image, a container name or a cpu request. */
function varied(review: any) {
  return Array.from({ length: VARIANTS }, (_, index) => {
    const variant = structuredClone(review);
    const { metadata, spec } = variant.request.object;
    variant.request.name = metadata.name = `app-${index}`;
    const template = spec.template ?? variant.request.object;
    template.metadata.labels = { ...template.metadata.labels, variant: `v${index}` };
    for (const container of template.spec.containers) {
      container.name += `-${index}`;
      container.image += `-${index}`;
      container.resources.requests = { ...container.resources.requests, cpu: `${index + 1}m` };
      if (container.resources.limits) container.resources.limits.cpu = `${index + 500}m`;
    }
    return variant;
  });
}

function deployment(placement: object = {}) {
  const review = captured('deployment-create.mutate');
  review.request.namespace = review.request.object.metadata.namespace = 'shop';
  Object.assign(review.request.object.spec.template.spec, placement);
  return review;
}

export const STREAMS = {
  'Pod, mutate': patching([captured('bench.mutate')]),
  'Pod, validate': passing([captured('bench.validate')]),
  'different Pods, mutate': patching(varied(captured('bench.mutate'))),
  'different Pods, validate': passing(varied(captured('bench.validate'))),
  'different Deployments': passing(varied(deployment())),
};

const labelSelector = { matchLabels: { app: 'web' } };

export const PLACED_DEPLOYMENTS = passing(
  varied(
    deployment({
      nodeSelector: { pool: 'pool-3' },
      affinity: {
        podAntiAffinity: {
          requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'kubernetes.io/hostname', labelSelector }],
        },
      },
      topologySpreadConstraints: [
        { topologyKey: 'topology.kubernetes.io/zone', maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', labelSelector },
      ],
    }),
  ),
);
