import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { verifyPatch } from '../test/support/verify-patch.ts';
import { defined } from './defined.ts';
import type { Response } from './load.ts';

// The fields of the captured objects that the benchmark reads or changes.
interface Metadata {
  name?: string;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  managedFields?: unknown;
  ownerReferences?: object[];
}

interface Container {
  name: string;
  image: string;
  resources: { requests?: Record<string, string>; limits?: Record<string, string> };
}

export interface Pod {
  metadata: Metadata;
  spec: { containers: Container[]; [field: string]: unknown };
}

interface Deployment {
  metadata: Metadata;
  spec: { template: Pod };
}

interface Review<T = Pod | Deployment> {
  request: { name: string; namespace: string; userInfo: object; object: T };
}

export interface Stream {
  stage: 'mutate' | 'validate';
  reviews: Review[];
  /** Throws unless the response to the first review is right. */
  expectRight(response: Response): void;
}

const VARIANTS = 2000;

export function captured<T = Pod>(name: string): Review<T> {
  return JSON.parse(
    readFileSync(new URL(`../test/fixtures/reviews/${name}.json`, import.meta.url), 'utf8'),
  ) as Review<T>;
}

function patching(reviews: Review[]): Stream {
  const expectRight = ({ patch }: Response): void => {
    const operations = JSON.parse(Buffer.from(defined(patch), 'base64').toString()) as Parameters<
      typeof verifyPatch
    >[1];
    const { spec } = verifyPatch(defined(reviews[0]).request.object, operations) as Pod;
    assert.equal(spec.automountServiceAccountToken, false);
    assert.doesNotMatch(JSON.stringify(spec), /kube-api-access/);
    for (const { resources } of spec.containers) assert.equal(resources.requests?.memory, '128Mi');
  };
  return { stage: 'mutate', reviews, expectRight };
}

function passing(reviews: Review[]): Stream {
  return {
    stage: 'validate',
    reviews,
    expectRight: ({ allowed, warnings = [] }) => assert.deepEqual([allowed, warnings], [true, []]),
  };
}

/** No two share a name, a label, an image, a container name or a cpu request. */
function varied(review: Review): Review[] {
  return Array.from({ length: VARIANTS }, (_, index) => {
    const variant = structuredClone(review);
    const { object } = variant.request;
    variant.request.name = object.metadata.name = `app-${index}`;
    const template = (object.spec.template ?? object) as Pod;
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

/** The same Pods as the controller sends them, for a ReplicaSet that the simulated cluster has. */
function fromController(reviews: Review[]): Review[] {
  const { userInfo } = captured('pod-create-by-replicaset.mutate').request;
  const name = 'service-0-0';
  for (const { request } of reviews) {
    request.userInfo = userInfo;
    request.object.metadata.ownerReferences = [
      { apiVersion: 'apps/v1', kind: 'ReplicaSet', name, uid: `uid-${name}`, controller: true },
    ];
  }
  return reviews;
}

function deployment(placement: object): Review {
  const review = captured<Deployment>('deployment-create.mutate');
  review.request.namespace = review.request.object.metadata.namespace = 'shop';
  Object.assign(review.request.object.spec.template.spec, placement);
  return review;
}

export const STREAMS = {
  'Pod, mutate': patching([captured('bench.mutate')]),
  'Pod, validate': passing([captured('bench.validate')]),
  'different Pods, mutate': patching(varied(captured('bench.mutate'))),
  'different Pods, validate': passing(varied(captured('bench.validate'))),
  'different Pods from a controller, mutate': patching(fromController(varied(captured('bench.mutate')))),
  'different Pods from a controller, validate': passing(fromController(varied(captured('bench.validate')))),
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
