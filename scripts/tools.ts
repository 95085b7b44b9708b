import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

interface Tool {
  readonly command: string;
  readonly condaPackage: string;
  readonly version: string;
  /** A copy on PATH serves if its answer to these arguments matches. */
  readonly probe: readonly [readonly string[], RegExp];
}

const HELM = { command: 'helm', condaPackage: 'kubernetes-helm' };

const TOOLS = {
  // Earlier releases of Helm 3 neither print the log of a failed test nor remove its ServiceAccount.
  helm3: { ...HELM, version: '3.19.0', probe: [['version', '--short'], /^v3\.(?:19|[2-9]\d)\./] },
  helm4: { ...HELM, version: '4.2.0', probe: [['version', '--short'], /^v4\./] },
  actionlint: { command: 'actionlint', condaPackage: 'actionlint', version: '1.7.12', probe: [['-version'], /^v?1\./] },
  kustomize: { command: 'kustomize', condaPackage: 'kustomize', version: '5.8.1', probe: [['version'], /^v5\./] },
  shellcheck: { command: 'shellcheck', condaPackage: 'shellcheck', version: '0.11.0', probe: [['-V'], /^ShellCheck/] },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof TOOLS;

/**
 * The path of the first of these tools on PATH or in the cache; failing that, micromamba installs the first.
 * When none can be had it says why and gives undefined, except in CI, where nothing may be skipped.
 */
export function findTool(first: ToolName, ...alternatives: ToolName[]): string | undefined {
  const found = [first, ...alternatives].map((name) => findExecutable(TOOLS[name])).find((path) => path !== undefined);
  if (found !== undefined) return found;

  const tool = TOOLS[first];
  const cause = install(tool);
  const installed = findExecutable(tool);
  if (installed !== undefined) return installed;
  const message = `${tool.command} ${tool.version} is not on PATH, and micromamba did not install it (${cause})`;
  if (process.env.CI === 'true') throw new Error(message);
  console.error(`${message}; skipping what needs it.`);
  return undefined;
}

function cacheOf({ command, version }: Tool): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'plimsoll', `${command}-${version}`);
}

function findExecutable(tool: Tool): string | undefined {
  const [args, expected] = tool.probe;
  return [...(process.env.PATH ?? '').split(delimiter).filter(Boolean), join(cacheOf(tool), 'bin')]
    .map((folder) => join(folder, tool.command))
    .find((path) => existsSync(path) && expected.test(spawnSync(path, args, { encoding: 'utf8' }).stdout));
}

/** Gives the last word of micromamba. The folder appears whole, since several test files may ask at once. */
function install(tool: Tool): string {
  const cache = cacheOf(tool);
  const draft = `${cache}.${process.pid}`;
  mkdirSync(dirname(cache), { recursive: true });
  const args = ['create', '-y', '-q', '-p', draft, '-c', 'conda-forge', `${tool.condaPackage}=${tool.version}`];
  const { status, stderr, error } = spawnSync('micromamba', args, { encoding: 'utf8' });
  try {
    if (status === 0) renameSync(draft, cache);
  } catch (renameError) {
    if (!existsSync(cache)) throw renameError;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return error?.message ?? stderr.trim().split('\n').at(-1) ?? '';
}
