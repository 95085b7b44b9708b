import { createPrivateKey, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { issueForLocalhost } from '../../src/certificates/tls/localhost.ts';
import { must, ref } from './api-client.ts';
import { findBinaries, type Binaries } from './binaries.ts';
import { eventually } from './eventually.ts';
import { freePorts, startDaemon, type Daemon } from './processes.ts';
import { TestCluster, writeKubeconfig, type Access } from './test-cluster.ts';

export interface ControlPlaneOptions {
  /** Records the metadata of every request, for `auditEvents()`. */
  auditLog?: boolean;
  /** Extra flags, which win over the ones set here. */
  flags?: Partial<Record<Exclude<keyof Binaries, 'kubectl'>, string[]>>;
}

export type ControlPlane = TestCluster & {
  stop(): Promise<void>;
  /** Kills the API server, runs `meanwhile`, and starts a new one on the same port and etcd. */
  restartApiServer(meanwhile?: () => Promise<unknown>): Promise<void>;
};

const START_TIMEOUT_MS = 90_000;
const CLIENT_FLAGS = [
  '--secure-port=0',
  '--kubeconfig=kubeconfig',
  '--leader-elect=false',
  '--kube-api-qps=1000',
  '--kube-api-burst=2000',
];
const CONTROLLER_FLAGS = [
  ...CLIENT_FLAGS,
  '--use-service-account-credentials',
  '--service-account-private-key-file=tls.key',
  '--root-ca-file=tls.crt',
  '--flex-volume-plugin-dir=flex',
  // With no kubelet, this controller would taint every Node as unreachable.
  '--controllers=*,-node-lifecycle-controller',
];
const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [{ level: 'Metadata' }],
};

/** Starts etcd, the API server, the controller manager and the scheduler on loopback. There is no kubelet. */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const binaries = await findBinaries();
  const [etcdPort, peerPort, apiPort] = (await freePorts(3)) as [number, number, number];
  const access = await writeFiles(apiPort, binaries, options);
  const cluster = new TestCluster(access);
  const daemons = new Map<string, Daemon>();

  const start = (name: Exclude<keyof Binaries, 'kubectl'>, flags: string[]) =>
    daemons.set(
      name,
      startDaemon(binaries[name], [...flags, ...(options.flags?.[name] ?? [])], { cwd: access.folder }),
    );
  const waitFor = (attempt: () => Promise<unknown>) =>
    eventually(attempt, {
      timeoutMs: START_TIMEOUT_MS,
      signal: AbortSignal.any([...daemons.values()].map(({ died }) => died)),
    });
  const stop = async () => {
    cluster.api.close();
    await Promise.all([...daemons.values()].map((daemon) => daemon.stop()));
    rmSync(access.folder, { recursive: true, force: true });
  };
  const startApiServer = () => {
    start('kube-apiserver', apiServerFlags(apiPort, etcdPort, access));
    return waitFor(() => must(cluster.api.request('GET', '/readyz')));
  };
  const restartApiServer = async (meanwhile?: () => Promise<unknown>) => {
    await daemons.get('kube-apiserver')?.stop();
    try {
      await meanwhile?.();
    } finally {
      await startApiServer();
    }
  };

  try {
    start('etcd', etcdFlags(etcdPort, peerPort));
    await startApiServer();
    start('kube-controller-manager', CONTROLLER_FLAGS);
    start('kube-scheduler', CLIENT_FLAGS);
    await waitFor(() => must(cluster.api.get(ref('v1', 'ServiceAccount', 'default', 'default'))));
  } catch (error) {
    await stop();
    throw error;
  }
  return Object.assign(cluster, { stop, restartApiServer });
}

async function writeFiles(apiPort: number, { kubectl }: Binaries, { auditLog }: ControlPlaneOptions): Promise<Access> {
  const folder = mkdtempSync(join(tmpdir(), 'plimsoll-control-plane-'));
  const write = (name: string, content: string) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const { cert, key } = await issueForLocalhost();
  const login = { server: `https://127.0.0.1:${apiPort}`, token: randomUUID(), ca: cert };
  write('tokens.csv', `${login.token},admin,admin,system:masters\n`);
  write('audit-policy.json', JSON.stringify(AUDIT_POLICY));
  return {
    ...login,
    folder,
    kubectl,
    certFile: write('tls.crt', cert),
    // The key also signs tokens, and the API server reads no PKCS 8 EC key for that.
    keyFile: write('tls.key', createPrivateKey(key).export({ type: 'sec1', format: 'pem' }).toString()),
    kubeconfig: writeKubeconfig(join(folder, 'kubeconfig'), login),
    ...(auditLog && { auditLog: join(folder, 'audit.log') }),
  };
}

function etcdFlags(port: number, peerPort: number) {
  const [client, peer] = [`http://127.0.0.1:${port}`, `http://127.0.0.1:${peerPort}`];
  return [
    '--data-dir=etcd',
    '--unsafe-no-fsync',
    `--listen-client-urls=${client}`,
    `--advertise-client-urls=${client}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
  ];
}

function apiServerFlags(port: number, etcdPort: number, { server, auditLog }: Access) {
  return [
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${port}`,
    '--tls-cert-file=tls.crt',
    '--tls-private-key-file=tls.key',
    `--etcd-servers=http://127.0.0.1:${etcdPort}`,
    '--endpoint-reconciler-type=none',
    '--service-cluster-ip-range=10.96.0.0/16',
    // A webhook's Service is then called by its endpoints, so no call leaves loopback for a cluster IP.
    '--enable-aggregator-routing',
    '--allow-privileged',
    '--token-auth-file=tokens.csv',
    '--authorization-mode=RBAC',
    `--service-account-issuer=${server}`,
    '--service-account-key-file=tls.key',
    '--service-account-signing-key-file=tls.key',
    ...(auditLog ? ['--audit-policy-file=audit-policy.json', `--audit-log-path=${auditLog}`] : []),
  ];
}
