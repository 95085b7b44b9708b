import { Option, type Command } from 'commander';
import type { ConfigMapName } from '../cluster/installed-policy.ts';
import type { ClusterChoice } from '../cluster/read-cluster.ts';
import type { ChosenPolicy } from '../report/policy.ts';
import { parseNamespacedName } from './arguments.ts';

/** What `helm install plimsoll -n plimsoll` writes. */
const USUAL_CONFIG_MAP: ConfigMapName = { namespace: 'plimsoll', name: 'plimsoll-policy' };

export interface PolicyFlags extends ClusterChoice {
  readonly policy?: string | undefined;
  readonly installedPolicy?: boolean | undefined;
  readonly policyConfigmap?: ConfigMapName | undefined;
  readonly customWorkloads?: string | undefined;
}

export function addPolicyOptions(command: Command, byDefault = 'the built-in policy'): void {
  const { namespace, name } = USUAL_CONFIG_MAP;
  command
    .option('--policy <file>', `a policy file, or the Helm values of a Plimsoll release (default: ${byDefault})`)
    // It takes no value of its own, which would swallow a path that follows it.
    .addOption(new Option('--installed-policy', 'use the policy that is installed in the cluster').conflicts('policy'))
    .addOption(
      new Option(
        '--policy-configmap <namespace/name>',
        `the ConfigMap that holds the installed policy; implies --installed-policy (default: ${namespace}/${name})`,
      )
        .argParser(parseNamespacedName)
        .conflicts('policy')
        .implies({ installedPolicy: true }),
    );
}

/** Throws an InputError where the policy that was asked for cannot be had. No other takes its place. */
export async function choosePolicy(flags: PolicyFlags): Promise<ChosenPolicy> {
  if (flags.installedPolicy) return installedPolicy(flags);
  if (flags.policy !== undefined) return filePolicy(flags.policy, flags);
  const { defaultPolicy } = await import('../policy/policy.ts');
  return { policy: defaultPolicy(), source: 'built-in' };
}

async function filePolicy(location: string, flags: PolicyFlags): Promise<ChosenPolicy> {
  const [{ readTextFile }, { kindsBesidePolicy, parsePolicy }] = await Promise.all([
    import('../base/files/read.ts'),
    import('../policy-file/load.ts'),
  ]);
  // Read once, since it may be a pipe.
  const text = await readTextFile(location);
  const policy = parsePolicy(text, location);
  const unjudgedKinds = flags.customWorkloads === undefined ? kindsBesidePolicy(text, location) : [];
  return { policy, source: 'file', location, unjudgedKinds };
}

async function installedPolicy(flags: PolicyFlags): Promise<ChosenPolicy> {
  const [{ readInstalledPolicy }, { parsePolicy }, { parseCustomWorkloads }] = await Promise.all([
    import('../cluster/installed-policy.ts'),
    import('../policy-file/load.ts'),
    import('../policy-file/custom-workloads.ts'),
  ]);
  const { policyConfigmap: configMap = USUAL_CONFIG_MAP } = flags;
  const location = `${configMap.namespace}/${configMap.name}`;
  const files = await readInstalledPolicy(configMap, flags);
  const policy = parsePolicy(files.policy, `policy.yaml of ConfigMap ${location}`);
  const unjudged =
    flags.customWorkloads === undefined && files.customWorkloads !== undefined
      ? parseCustomWorkloads(files.customWorkloads, `custom-workloads.yaml of ConfigMap ${location}`)
      : [];
  return { policy, source: 'installed', location, unjudgedKinds: unjudged.map(({ kind }) => kind) };
}
