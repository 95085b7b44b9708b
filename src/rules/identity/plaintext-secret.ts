import * as z from 'zod';
import { decodeAt, textMap } from '../../base/decode.ts';
import { fitsAnyGlob } from '../../base/glob.ts';
import { detailedContainers } from '../../kube/pod/details.ts';
import { describeContainer } from '../../kube/pod/pod.ts';
import { defineRule } from '../rule.ts';
import { signOfSecret } from './secret-signs.ts';

const options = z.strictObject({
  secretNames: z
    .array(z.string().min(1))
    .default([])
    .describe('More names of variables and keys whose value is a secret; * stands for any run of characters.'),
  ignoreNames: z.array(z.string().min(1)).default([]).describe('Names whose value is not a secret, in the same form.'),
});

/** What the value seems to be, in words that hold nothing of it. */
function secretIn(name: string, value: string, settings: z.infer<typeof options>): string | undefined {
  if (value === '' || fitsAnyGlob(settings.ignoreNames, name)) return undefined;
  const sign = signOfSecret(name, value);
  if (sign !== undefined)
    return `what looks like ${sign.what}${sign.line === undefined ? '' : ` on line ${sign.line}`}`;
  const isListed = fitsAnyGlob(settings.secretNames, name) && !value.startsWith('$(');
  return isListed ? 'what the policy counts as a secret' : undefined;
}

export const plaintextSecret = defineRule({
  id: 'plaintext-secret',
  summary: 'Finds passwords and keys written into env or a ConfigMap.',
  why:
    'Anyone who may view a workload or a ConfigMap can read what is written there, and so can anyone with access ' +
    'to the repository. This rule looks for names such as `DB_PASSWORD` or `apiKey`, also inside the files of a ' +
    'ConfigMap, and for values that look like private keys, URLs with a password or some access tokens. On/off ' +
    'values, paths, `$(VARIABLES)`, lists of options, addresses in a secret store, and settings such as ' +
    '`ALLOW_EMPTY_PASSWORD` or `PAGE_TOKEN` pass. The rule guesses, so it can miss a secret or report a harmless ' +
    'value. A finding never contains the value.',
  defaultMode: 'audit',
  options,
  needs: [],
  example: {
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers:
    - name: app
      image: shop
      env:
        - { name: DB_PASSWORD, value: correct-horse }
        - { name: DB_PASSWORD_FILE, value: /run/secrets/db }`,
  },

  *checkPod({ details }, context) {
    for (const placed of detailedContainers(details)) {
      for (const [index, { name, value = '' }] of placed.container.env.entries()) {
        const secret = secretIn(name, value, context.options);
        if (secret === undefined) continue;
        yield {
          path: [...placed.path, 'env', index, 'value'],
          message: `variable "${name}" of ${describeContainer(placed)} holds ${secret}`,
          remedy: 'move it to a Secret and use valueFrom.secretKeyRef',
          key: `${placed.container.name} ${name}`,
        };
      }
    }
  },

  checkObject: {
    *ConfigMap({ record, object }, context) {
      for (const [key, value] of Object.entries(decodeAt(object, ['data'], textMap))) {
        const secret = secretIn(key, value, context.options);
        if (secret === undefined) continue;
        yield {
          path: ['data', key],
          message: `key "${key}" of ConfigMap "${record.name}" holds ${secret}`,
          remedy: 'move it to a Secret',
          key,
        };
      }
    },
  },
});
