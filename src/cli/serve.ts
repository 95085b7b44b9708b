import { InvalidArgumentError, Option, type Command } from 'commander';
import { isIP } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../base/input-error.ts';
import { DEFAULT_OVERLAP_SECONDS, type SecretName } from '../certificates/options.ts';
import { DEFAULT_TIMING } from '../cluster/timing.ts';
import { REPORT_APIS, type BackgroundOptions, type ReportGroup } from '../scan/options.ts';
import type { ProcessContext, ServeOptions } from '../webhook/serve.ts';
import { parseKubernetesVersion } from './check.ts';
import { CUSTOM_WORKLOADS_FLAG } from './custom-workloads.ts';
import { parseNamespaceGlobs, SYSTEM_NAMESPACES } from './scan.ts';

const MIB = 1024 * 1024;
/** A body becomes one string, and V8 has none of 512 MiB. */
const MAX_BODY_SIZE = 256 * MIB;
const MAX_SECONDS = 3600;
const DAY_SECONDS = 86_400;
/** Watches last whole seconds, and one that is lost and the next must both fit. */
const LEAST_STALE_SECONDS = 10;
const DNS_NAME = /^(?=.{1,253}$)[a-z\d](?:[a-z\d-]*[a-z\d])?(?:\.[a-z\d](?:[a-z\d-]*[a-z\d])?)*$/;

const EPILOGUE = `
A flag wins over its variable, and an empty value counts as unset. A port such
as tcp://10.0.0.1:443 is ignored, because Kubernetes sets PLIMSOLL_PORT to that
in Pods beside a Service named "plimsoll".

Exit codes: 0 after SIGTERM or SIGINT, and 2 if a flag, the policy, the state,
the kubeconfig, the certificate or a port cannot be used at start-up.`;

export function addServeCommand(program: Command): void {
  const command = program
    .command('serve')
    .description('run the admission webhook')
    .addHelpText('after', EPILOGUE)
    .action(serve);
  for (const option of [
    flag('--policy <file>', 'the policy file, reloaded when it changes (default: the built-in policy)', String),
    flag(CUSTOM_WORKLOADS_FLAG[0], `${CUSTOM_WORKLOADS_FLAG[1]}; read once, at start-up`, String),
    flag(
      '--state <path>',
      'read the cluster state once from this file or folder, instead of watching a cluster',
      String,
    ),
    flag(
      '--kubernetes-version <version>',
      'with --state, the Kubernetes version to check for, such as 1.37',
      parseKubernetesVersion,
    ),
    flag(
      '--kubeconfig <file>',
      "watch the cluster of this file's current context; KUBECONFIG and ~/.kube/config are not read (default: the Pod's ServiceAccount)",
      String,
    ),
    flag(
      '--read-secret-names [boolean]',
      'report references to Secrets or Secret keys that do not exist; needs permission to read Secrets (default: false)',
      parseSwitch,
    ).preset('true'),
    flag(
      '--pod-dry-run [boolean]',
      'create the Pod of each new template as a dry run, to see what other webhooks do to it (default: false)',
      parseSwitch,
    ).preset('true'),
    flag(
      '--stale-after <seconds>',
      `stop trusting the cached objects of a kind after this long without word from the API server; at least ${LEAST_STALE_SECONDS}`,
      secondsFrom(LEAST_STALE_SECONDS),
    ).default(DEFAULT_TIMING.staleAfterMs / 1000),
    flag('--host <address>', 'the address that both ports listen on (default: all interfaces)', String),
    flag('--port <port>', 'the HTTPS port for /mutate and /validate; 0 takes a free one', parsePort).default(8443),
    flag(
      '--ops-port <port>',
      'the HTTP port for /healthz, /readyz and /metrics; 0 takes a free one',
      parsePort,
    ).default(8080),
    flag(
      '--tls-cert <file>',
      'the serving certificate in PEM, followed by any intermediates; reloaded when it changes (default: a self-signed one for localhost)',
      String,
    ),
    flag('--tls-key <file>', 'the private key of --tls-cert in PEM, without a passphrase', String),
    flag(
      '--ca-file <file>',
      'the CA certificates of --tls-cert in PEM, which --webhook-config puts in caBundle',
      String,
    ),
    flag(
      '--cert-secret <namespace/name>',
      'issue and renew certificates, and share them between replicas in this Secret',
      parseNamespacedName,
    ),
    flag(
      '--cert-hosts <hosts>',
      'with --cert-secret, the DNS names and IP addresses of the certificate, separated by commas',
      parseHosts,
    ),
    flag(
      '--webhook-config <name>',
      'keep caBundle up to date in the mutating and validating webhook configurations of this name; needs a cluster, and --cert-secret or --ca-file',
      parseName,
    ),
    flag(
      '--mutating-webhook-config <name>',
      'the name of the mutating webhook configuration, if it differs from --webhook-config',
      parseName,
    ),
    flag(
      '--cert-overlap <seconds>',
      `how long a new CA is trusted before it is used, and the old one afterwards; at most ${MAX_SECONDS}`,
      parseSeconds,
    ).default(DEFAULT_OVERLAP_SECONDS),
    flag(
      '--client-ca <file>',
      'accept only clients with a certificate from a CA in this PEM file (default: any client)',
      String,
    ),
    flag(
      '--max-body-size <size>',
      'the largest AdmissionReview to accept, in bytes, Ki or Mi, from 1Ki to 256Mi',
      parseSize,
    ).default(20 * MIB, '20Mi'),
    flag('--drain-delay <seconds>', 'how long to keep answering reviews after SIGTERM', parseSeconds).default(0),
    flag(
      '--scan-lease <namespace/name>',
      'scan in the background on the replica that holds this Lease; reports take its name (default: no scan)',
      parseNamespacedName,
    ),
    flag(
      '--scan-lease-seconds <seconds>',
      'how long the Lease may go without renewal before another replica takes it; at least 3',
      secondsFrom(3),
    ).default(20),
    flag('--scan-interval <seconds>', 'the pause between two background scans', secondsFrom(1)).default(300),
    flag(
      '--scan-exclude <namespaces>',
      'the namespaces that background scans and Events leave out, separated by commas; * is a wildcard',
      parseNamespaceGlobs,
    ).default(SYSTEM_NAMESPACES, SYSTEM_NAMESPACES.join()),
    flag(
      '--scan-reports <groups>',
      'the report APIs to write: openreports.io, wgpolicyk8s.io, both with a comma between, or none',
      parseReportGroups,
    ).default(['openreports.io'], 'openreports.io'),
    flag(
      '--scan-owner <name>',
      'the ClusterRole that owns the Lease and the reports, so that they are deleted with it',
      parseName,
    ),
    flag(
      '--events-lease <namespace/name>',
      'write warnings as Events on the replica that holds this Lease; must equal --scan-lease if both are given (default: no Events)',
      parseNamespacedName,
    ),
    flag(
      '--events-delay <seconds>',
      'how long to wait after an object changes before checking it for Events',
      parseSeconds,
    ).default(25),
  ]) {
    command.addOption(option);
  }
}

async function leaderWork(
  options: ServeOptions & BackgroundOptions,
  inCluster: boolean,
): Promise<Pick<ProcessContext, 'observer' | 'startBackgroundTask'>> {
  const { scanLease, eventsLease, state, kubeconfig } = options;
  const lease = scanLease ?? eventsLease;
  if (lease === undefined) return {};
  if (state !== undefined || (kubeconfig === undefined && !inCluster)) {
    const name = scanLease === undefined ? '--events-lease' : '--scan-lease';
    throw new InputError(`${name} needs a cluster: pass --kubeconfig or run in a Pod, and leave out --state`);
  }
  if (eventsLease !== undefined && !isDeepStrictEqual(eventsLease, lease)) {
    throw new InputError(
      'one replica both scans and writes Events; give --scan-lease and --events-lease the same Lease',
    );
  }
  const { LeaderWork } = await import('../scan/leader.ts');
  const { ChangeTracker } = await import('../scan/events/changes.ts');
  const changes = eventsLease && new ChangeTracker(options.scanExclude);
  return { observer: changes?.observe, startBackgroundTask: (host) => new LeaderWork(lease, options, host, changes) };
}

async function serve(parsed: ServeOptions & BackgroundOptions): Promise<void> {
  // Commander stores an empty string where a parser gives nothing.
  const unset = Object.entries(parsed).filter(([, value]) => value === '');
  const options = { ...parsed, ...Object.fromEntries(unset.map(([name]) => [name, undefined])) };
  // Listening first means that a signal during start-up also ends in an orderly stop.
  const signalled = new Promise<NodeJS.Signals>((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
  const { startWebhook } = await import('../webhook/serve.ts');
  const inCluster = Boolean(process.env.KUBERNETES_SERVICE_HOST);
  const background = await leaderWork(options, inCluster);
  const webhook = await startWebhook(options, { output: process.stdout, inCluster, ...background });
  process.once('exit', () => webhook.flushLog());
  await signalled;
  // Pressing Ctrl-C again skips the wait.
  process.once('SIGINT', () => process.exit(130));
  await webhook.stop();
  // Lines that a stalled reader never takes must not keep the process alive.
  process.exit(0);
}

/** `--ops-port` is also read from PLIMSOLL_OPS_PORT. An empty value counts as none, as charts often render one. */
function flag<T>(flags: string, description: string, parse: (value: string, previous: T) => T): Option {
  const option = new Option(flags, description);
  return option
    .env(`PLIMSOLL_${option.name().replaceAll('-', '_').toUpperCase()}`)
    .argParser((value: string, previous: T) => (value === '' ? previous : parse(value, previous)));
}

function parsePort(value: string, previous: number): number {
  // Kubernetes sets PLIMSOLL_PORT=tcp://10.0.0.1:443 in every Pod beside a Service named "plimsoll".
  if (value.startsWith('tcp://')) return previous;
  if (!/^\d+$/.test(value) || Number(value) > 65_535) throw new InvalidArgumentError('Use a port from 0 to 65535.');
  return Number(value);
}

function parseSwitch(value: string): boolean {
  if (value === 'true' || value === 'false') return value === 'true';
  throw new InvalidArgumentError('Use true or false.');
}

function parseSize(value: string): number {
  const [, digits, unit] = /^(\d+)(?:(Ki|Mi)B?)?$/.exec(value) ?? [];
  const bytes = Number(digits) * (unit === undefined ? 1 : unit === 'Ki' ? 1024 : MIB);
  if (bytes >= 1024 && bytes <= MAX_BODY_SIZE) return bytes;
  throw new InvalidArgumentError('Use a size from 1Ki to 256Mi, such as 20Mi.');
}

function parseName(value: string): string {
  if (DNS_NAME.test(value)) return value;
  throw new InvalidArgumentError('Use a Kubernetes name: lower-case letters, digits, "-" and ".".');
}

function parseNamespacedName(value: string): SecretName {
  const [namespace, name, ...rest] = value.split('/');
  if (namespace && name && rest.length === 0) return { namespace: parseName(namespace), name: parseName(name) };
  throw new InvalidArgumentError('Use NAMESPACE/NAME, such as plimsoll/plimsoll-tls.');
}

function parseHosts(value: string): string[] {
  const hosts = value.split(',').map((host) => host.trim().toLowerCase());
  // A certificate has no place for the zone of an IPv6 address.
  const bad = hosts.findIndex((host) => !DNS_NAME.test(host) && (isIP(host) === 0 || host.includes('%')));
  if (bad < 0) return [...new Set(hosts)];
  throw new InvalidArgumentError(
    `Host ${bad + 1} is not a DNS name or IP address. Leave out any scheme, port or wildcard.`,
  );
}

function parseReportGroups(value: string): ReportGroup[] {
  const groups = value === 'none' ? [] : value.split(',').map((group) => group.trim());
  if (groups.every((group): group is ReportGroup => Object.hasOwn(REPORT_APIS, group))) return [...new Set(groups)];
  throw new InvalidArgumentError('Use openreports.io, wgpolicyk8s.io, both with a comma between, or none.');
}

function secondsFrom(least: number): (value: string) => number {
  return (value) => {
    const seconds = Number(/^(\d+)s?$/.exec(value)?.[1]);
    if (seconds >= least && seconds <= DAY_SECONDS) return seconds;
    throw new InvalidArgumentError(`Use a whole number of seconds from ${least} to ${DAY_SECONDS}.`);
  };
}

function parseSeconds(value: string): number {
  const seconds = Number(/^(\d+(?:\.\d+)?)s?$/.exec(value)?.[1]);
  if (seconds <= MAX_SECONDS) return seconds;
  throw new InvalidArgumentError(`Use a number of seconds from 0 to ${MAX_SECONDS}, such as 5 or 0.5.`);
}
