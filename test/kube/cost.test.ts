import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { defaultChoices } from '../../src/kube/admission/limit-range.ts';
import { chargeOf, podUsage } from '../../src/kube/admission/quota.ts';
import { podCost } from '../../src/kube/pod/cost.ts';
import { pod as decodePod } from '../../src/kube/pod/pod.ts';
import { qosClassOf } from '../../src/kube/pod/qos.ts';
import { admitNatively } from '../../src/simulate/pod/native-admission.ts';
import { toRecord } from '../../src/snapshot/kinds.ts';
import { container, limitRange, quota, sized } from '../support/objects.ts';

const specOf = (spec: object) => decodePod({ spec }).spec;
const asking = (millis: number, sidecar = false) => ({
  ...container({ requests: { cpu: `${millis}m` } }),
  ...(sidecar && { restartPolicy: 'Always' }),
});
const FULL = { cpu: '1', memory: '1Gi' };
const PINNED = { requests: FULL, limits: { cpu: '1000m', memory: '1024Mi' } };

describe('cost', () => {
  test('an init container runs beside the sidecars before it', () => {
    const spec = { containers: [asking(100)], initContainers: [asking(50, true), asking(500), asking(70, true)] };
    expect(podCost(specOf(spec), 'requests').get('cpu')).toBe(550n);
  });

  test('is the peak of a simulated start', () => {
    const inits = fc.array(fc.tuple(fc.nat(999), fc.boolean()), { maxLength: 5 });
    const isPeak = fc.property(inits, fc.array(fc.nat(999), { minLength: 1, maxLength: 3 }), (init, apps) => {
      const started = [...init, ...apps.map((millis) => [millis, true] as const)];
      const moments = started.map((_, now) =>
        started.reduce((sum, [millis, stays], at) => sum + (at === now || (at < now && stays) ? millis : 0), 0),
      );
      const spec = { initContainers: init.map((one) => asking(...one)), containers: apps.map((one) => asking(one)) };
      return podCost(specOf(spec), 'requests').get('cpu') === BigInt(Math.max(...moments));
    });
    fc.assert(isPeak, { seed: 1, numRuns: 300 });
  });

  test('a pod-level value replaces its own resource only, and overhead adds only to a real limit', () => {
    const spec = specOf({
      ...sized({ requests: { cpu: 1, memory: 1 }, limits: { cpu: 2 } }),
      resources: { requests: { cpu: 3 } },
      overhead: { cpu: '250m', memory: 5 },
    });
    expect(Object.fromEntries(podCost(spec, 'requests'))).toEqual({ cpu: 3250n, memory: 6000n });
    expect(Object.fromEntries(podCost(spec, 'limits'))).toEqual({ cpu: 2250n });
  });
});

describe('QoS class', () => {
  test.each([
    ['nothing', sized(), 'BestEffort'],
    ['zeros', sized({ requests: { cpu: 0 }, limits: { memory: '0Gi' } }), 'BestEffort'],
    ['other resources', { ...sized({ limits: { 'ephemeral-storage': 1 } }), overhead: FULL }, 'BestEffort'],
    ['equal values in other units', sized(PINNED), 'Guaranteed'],
    ['a zero request under a limit', sized({ requests: { ...FULL, cpu: 0 }, limits: FULL }), 'Burstable'],
    ['one bare init container', { ...sized(PINNED), initContainers: [container()] }, 'Burstable'],
    ['pod-level requests', { ...sized(PINNED), resources: { requests: FULL } }, 'Burstable'],
    ['pinned pod-level values', { ...sized(), resources: PINNED }, 'Guaranteed'],
    ['an empty spec.resources', { ...sized(PINNED), resources: {} }, 'BestEffort'],
  ])('of %s', (_name, spec, expected) => {
    expect(qosClassOf(specOf(spec), 34)).toBe(expected);
  });
});

describe('defaults of LimitRanges', () => {
  const choicesOf = (...items: object[]) =>
    defaultChoices(items.map((item) => toRecord('LimitRange', limitRange(item), 'shop')));

  test('fall back from the maximum and the minimum', () => {
    expect(choicesOf({ max: { cpu: '2' }, min: { memory: '1Mi' } }).choices).toEqual([
      { requests: { cpu: '2', memory: '1Mi' }, limits: { cpu: '2' } },
    ]);
  });

  test('are one choice for each winner, unless there are too many', () => {
    const rivals = (length: number) => Array.from({ length }, (_, index) => ({ default: { cpu: index + 1 } }));
    expect(choicesOf(...rivals(3), { default: { memory: 1 } }).choices).toHaveLength(3);
    expect([choicesOf(...rivals(24)).exhaustive, choicesOf(...rivals(25)).exhaustive]).toEqual([true, false]);
  });

  test('count towards a pod-level request that is derived from the containers', () => {
    const limitRangeDefaults = { requests: { memory: '1Gi' }, limits: {} };
    const spec = specOf({ ...sized(), resources: { limits: { cpu: '1' } } });
    const inputs = { limitRangeDefaults, runtimeClass: undefined, priorityClass: undefined };
    expect(
      admitNatively({ metadata: { labels: {}, annotations: {} }, spec }, inputs).pod.spec.resources?.requests,
    ).toEqual({ cpu: '1', memory: '1Gi' });
  });
});

describe('quota', () => {
  const usage = (key: string, spec: object, fields?: object) =>
    podUsage(toRecord('ResourceQuota', quota({}, fields), 'shop'), key, chargeOf(specOf(spec)));
  const priority = (operator: string, values?: string[]) => ({
    scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator, values }] },
  });
  const preferred = [{ weight: 1, podAffinityTerm: { topologyKey: 'zone', namespaceSelector: {} } }];
  const pods = {
    bare: sized(),
    sized: sized(PINNED),
    deadline: { ...sized(), activeDeadlineSeconds: 60 },
    high: { ...sized(PINNED), priorityClassName: 'high' },
    reaching: {
      ...sized(),
      affinity: { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: preferred } },
    },
  };

  test.each([
    [{ scopes: ['BestEffort'] }, 'bare deadline reaching'],
    [{ scopes: ['NotBestEffort'] }, 'sized high'],
    [{ scopes: ['Terminating'] }, 'deadline'],
    [{ scopes: ['NotTerminating', 'BestEffort'] }, 'bare reaching'],
    [{ scopes: ['CrossNamespacePodAffinity'] }, 'reaching'],
    [{ scopes: ['PriorityClass'] }, 'high'],
    [priority('In', ['high']), 'high'],
    [priority('NotIn', ['high']), 'bare sized deadline reaching'],
    [{ ...priority('DoesNotExist'), scopes: ['NotBestEffort'] }, 'sized'],
  ])('%j covers %s', (fields, expected) => {
    const covered = Object.entries(pods).filter(([, spec]) => usage('pods', spec, fields) > 0n);
    expect(covered.map(([name]) => name).join(' ')).toBe(expected);
  });

  test.each([
    [['cpu', 'requests.cpu', 'pods', 'count/pods'], 1],
    [['limits.cpu'], 2],
    [['ephemeral-storage', 'requests.ephemeral-storage'], 3],
    [['limits.ephemeral-storage'], 4],
    [['hugepages-2Mi', 'requests.hugepages-2Mi'], 5],
    [['requests.example.com/gpu'], 6],
    [['example.com/gpu', 'limits.example.com/gpu', 'requests.storage', 'services', 'memory'], 0],
  ])('%j are charged %d', (keys, expected) => {
    const whole = { 'hugepages-2Mi': 5, 'example.com/gpu': 6 };
    const spec = sized({
      requests: { cpu: 1, 'ephemeral-storage': 3, ...whole },
      limits: { cpu: 2, 'ephemeral-storage': 4, ...whole },
    });
    expect(keys.map((key) => usage(key, spec))).toEqual(keys.map(() => BigInt(expected * 1000)));
  });

  test('while spec and status differ, the larger limit counts', () => {
    const object = { ...quota({ cpu: 1, memory: 4 }), status: { hard: { cpu: 2, memory: 3, pods: 1 } } };
    expect(Object.fromEntries(toRecord('ResourceQuota', object, 'shop').hard)).toEqual({ cpu: 2000n, memory: 4000n });
  });
});
