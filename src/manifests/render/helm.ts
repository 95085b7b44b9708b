import { basename, join } from 'node:path';
import { KUBECTL_YAML } from '../../yaml/dialects.ts';
import { parseDocuments } from '../../yaml/documents.ts';
import type { SourceDocuments } from '../load.ts';
import { CHART_FILE, chartIn } from './chart.ts';
import { traceRendered } from './helm-output.ts';
import { asLocalPath, runTool } from './tool.ts';

const RELEASE_NAME = /^[a-z\d](?:[-a-z\d]{0,51}[a-z\d])?$/;
const ARCHIVE_SUFFIX = /(?:-v?\d+\.\d+.*)?\.tgz$/;

export interface HelmFlags {
  readonly values?: readonly string[] | undefined;
  readonly set?: readonly string[] | undefined;
  readonly releaseName?: string | undefined;
}

/** What `helm install` would learn from the cluster, and `helm template` has to be told. */
export interface HelmTarget {
  readonly namespace: string;
  /** As in `v1.34.3`. */
  readonly version: string;
  /** Both `apps/v1` and `apps/v1/Deployment`. */
  readonly apis: readonly string[];
}

/** Helm reads `--values` as a line of CSV. */
function asOneField(text: string): string {
  return /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** `path` is a chart's folder or archive. */
export async function renderChart(path: string, flags: HelmFlags, target: HelmTarget): Promise<SourceDocuments> {
  const chart = chartIn(path);
  const file = chart === undefined ? path : join(path, CHART_FILE);
  const name = chart?.name ?? basename(path).replace(ARCHIVE_SUFFIX, '');
  const args = [
    flags.releaseName ?? (RELEASE_NAME.test(name) ? name : 'release-name'),
    asLocalPath(path),
    `--namespace=${target.namespace}`,
    `--kube-version=${target.version}`,
    // What an install applies, and nothing else: the Pods of `helm test` would take room in a quota.
    '--include-crds',
    '--skip-tests',
    ...(flags.values ?? []).map((values) => `--values=${asOneField(values)}`),
    ...(flags.set ?? []).map((setting) => `--set=${setting}`),
    ...target.apis.map((api) => `--api-versions=${api}`),
  ];
  const output = await runTool([['helm', 'template']], args, file);
  const { documents, problems } = parseDocuments(output, file, KUBECTL_YAML);
  return {
    documents: traceRendered(output, documents, chart, file),
    problems: problems.map(({ message }) => ({ file, message: `in what helm template printed: ${message}` })),
  };
}
