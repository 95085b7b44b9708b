import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { MalformedError } from '../../src/base/decode.ts';
import { readMetadata } from '../../src/kube/core/metadata.ts';
import { readWorkload } from '../../src/kube/workload/workload.ts';
import { parseCustomWorkloads } from '../../src/policy-file/custom-workloads.ts';
import { deployment } from '../support/objects.ts';
import type { Random } from '../support/random.ts';
import { orRefused, written, type Input } from './input.ts';
import { Mutator } from './mutate.ts';

const VALUES: any = load(
  readFileSync(new URL('../../charts/plimsoll/examples/openkruise.yaml', import.meta.url), 'utf8'),
);
const [CLONE_SET] = VALUES.customWorkloads;
const OTHER = { ...CLONE_SET, kind: 'App', resource: 'apps', strategy: undefined, ownsPodsThrough: 'ReplicaSet' };
const FILES = [VALUES, [CLONE_SET], [CLONE_SET, OTHER]];
const OBJECT = deployment(undefined, { updateStrategy: { maxSurge: '50%', maxUnavailable: 1, partition: 0 } });
const mutator = new Mutator([FILES, OBJECT]);

/** The file of `--custom-workloads`, and then an object that is read by the paths which it declares. */
export function customWorkloadsInput(random: Random): Input {
  const file = random.pick(FILES);
  const text = random.chance(0.2) ? JSON.stringify(file) : written(random, [mutator.mutate(random, file)]);
  const object = mutator.mutate(random, OBJECT);
  const run = () =>
    orRefused(/^kinds:/, () => {
      const types = parseCustomWorkloads(text, 'kinds');
      try {
        for (const type of types)
          readWorkload({ ...type, name: `${type.kind}.${type.group}` }, object, readMetadata(object, 'default'));
        return 'loaded';
      } catch (error) {
        if (!(error instanceof MalformedError)) throw error;
        return 'malformed';
      }
    });
  return { text: `${text}\n# The object\n${JSON.stringify(object)}`, run };
}
