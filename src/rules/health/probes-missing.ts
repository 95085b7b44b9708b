import * as z from 'zod';
import { fitsAnyGlob } from '../../base/glob.ts';
import { detailedContainers } from '../../kube/pod/details.ts';
import { describeContainer } from '../../kube/pod/pod.ts';
import { PROBE_FIELD, PROBE_TYPES, type ProbeType } from '../../kube/pod/probe.ts';
import { workloadOf } from '../pod-subject.ts';
import { defineRule } from '../rule.ts';

const PURPOSE: Readonly<Record<ProbeType, string>> = {
  startup: 'passes once it has started',
  readiness: 'passes once it can do its work',
  liveness: 'fails when only a restart helps',
};

export const probesMissing = defineRule({
  id: 'probes-missing',
  summary: 'Finds long-running containers without a readiness probe.',
  why:
    'Without a readiness probe a container counts as ready the moment its process starts. It gets traffic before it ' +
    'listens, and a rollout replaces every working Pod with a broken one. Pods that run to completion (those of Jobs ' +
    'and CronJobs, and any with `restartPolicy` `Never` or `OnFailure`) and ordinary init containers need no probe.',
  defaultMode: 'audit',
  options: z.strictObject({
    require: z.array(z.enum(PROBE_TYPES)).default(['readiness']).describe('The probes that a container has to have.'),
    sidecars: z.boolean().default(false).describe('If true, native sidecars need them too.'),
    ignoreContainers: z
      .array(z.string().min(1))
      .default([])
      .describe('Names of containers that need none, such as injected ones; * stands for any run of characters.'),
  }),
  needs: [],
  example: {
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers:
    - { name: app, image: nginx }`,
  },

  *checkPod(subject, { options }) {
    const { details } = subject;
    const isJob = workloadOf(subject)?.job !== undefined;
    if (isJob || (details?.restartPolicy || 'Always') !== 'Always') return;
    for (const placed of detailedContainers(details)) {
      const { container, role, path } = placed;
      if (role === 'init container' || (role === 'sidecar' && !options.sidecars)) continue;
      for (const type of PROBE_TYPES) {
        if (container[PROBE_FIELD[type]] !== undefined || !options.require.includes(type)) continue;
        if (fitsAnyGlob(options.ignoreContainers, container.name)) continue;
        yield {
          path: [...path, PROBE_FIELD[type]],
          message: `${describeContainer(placed)} has no ${type} probe`,
          remedy: `add a ${type}Probe that ${PURPOSE[type]}`,
        };
      }
    }
  },
});
