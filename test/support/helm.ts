import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startDaemon } from './processes.ts';
import type { TestCluster } from './test-cluster.ts';

const TEMPLATE = '{{ range .Values.objects }}\n---\n{{ toYaml . }}\n{{ end }}\n';

export interface HelmResult {
  ok: boolean;
  stderr: string;
  /** Plimsoll's findings, as Helm showed them. */
  warnings: string[];
  denials: string[];
}

/** Both Helms log a warning as a quoted string. */
function warningsIn(stderr: string): string[] {
  return [...stderr.matchAll(/"Warning: (\[(?:[^"\\]|\\.)*)"/g)].map(([, text]) => text!.replaceAll(/\\(.)/g, '$1'));
}

function denialsIn(stderr: string): string[] {
  const error = stderr.slice(Math.max(0, stderr.search(/^Error: /m)));
  return [...error.matchAll(/(?:denied the request: |^)(\[[a-z-]+\] .*?)(?= && |$)/gm)].map(([, text]) => text!);
}

/** Real Helm, with a chart that holds whatever objects it is given. Each namespace has one release. */
export function helmOn({ access }: TestCluster, binary: string) {
  const folder = mkdtempSync(join(access.folder, 'helm-'));
  const chart = join(folder, 'chart');
  mkdirSync(join(chart, 'templates'), { recursive: true });
  writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: shop\nversion: 1.0.0\n');
  writeFileSync(join(chart, 'templates/objects.yaml'), TEMPLATE);
  const homes = ['HELM_CACHE_HOME', 'HELM_CONFIG_HOME', 'HELM_DATA_HOME', 'KUBECACHEDIR'];
  // Collecting garbage is much of the work of so short a process.
  const env = { GOGC: 'off', GOMEMLIMIT: '256MiB', ...Object.fromEntries(homes.map((name) => [name, folder])) };

  async function call(namespace: string, args: string[], signal?: AbortSignal): Promise<HelmResult> {
    const flags = [`--kubeconfig=${access.kubeconfig}`, `--namespace=${namespace}`, '--timeout=1h'];
    const helm = startDaemon(binary, [...args, ...flags], { env });
    let stderr = '';
    helm.child.stderr.on('data', (text) => (stderr += text));
    signal?.addEventListener('abort', () => void helm.stop());
    const ok = (await helm.exited) === 0;
    return { ok, stderr, warnings: warningsIn(stderr), denials: denialsIn(stderr) };
  }

  return {
    /** Installs or upgrades. It waits for hooks, until `signal`, but not for workloads. */
    upgrade(namespace: string, objects: object[], signal?: AbortSignal) {
      const values = join(folder, `${namespace}.json`);
      writeFileSync(values, JSON.stringify({ objects }));
      const flags = ['--install', `--values=${values}`, '--disable-openapi-validation'];
      return call(namespace, ['upgrade', 'shop', chart, ...flags], signal);
    },
    /** Returns to the revision before the last. */
    rollback: (namespace: string, signal?: AbortSignal) => call(namespace, ['rollback', 'shop'], signal),
  };
}
