import type { TestProject } from 'vitest/node';
import { hasBinaries } from './binaries.ts';
import { startControlPlane } from './control-plane.ts';
import type { Access } from './test-cluster.ts';

declare module 'vitest' {
  interface ProvidedContext {
    controlPlanes?: Access[];
  }
}

/** Starts a control plane for each worker of `npm run test:e2e`. */
export default async function setup(project: TestProject) {
  if (!(await hasBinaries())) return undefined;
  const start = () => startControlPlane({ auditLog: true });
  const controlPlanes = await Promise.all(Array.from({ length: project.config.maxWorkers }, start));
  project.provide(
    'controlPlanes',
    controlPlanes.map(({ access }) => access),
  );
  return async () => {
    await Promise.all(controlPlanes.map((controlPlane) => controlPlane.stop()));
  };
}
