import type { Command } from 'commander';

export const CUSTOM_WORKLOADS_FLAG = [
  '--custom-workloads <file>',
  'a file that declares custom kinds of workload and where their Pod templates are',
] as const;

/** Runs before a command imports the engine, which lists the kinds of workload as it is loaded. */
export async function declareCustomWorkloads(_program: Command, command: Command): Promise<void> {
  const { customWorkloads: file } = command.opts<{ customWorkloads?: string }>();
  if (!file) return;
  const { loadCustomWorkloads } = await import('../policy-file/custom-workloads.ts');
  await loadCustomWorkloads(file);
}
