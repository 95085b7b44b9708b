import { join } from 'node:path';
import type { Plugin } from 'esbuild';

/** The Kubernetes client does not declare that its generated classes can be left out where nothing uses them. */
export const dropUnusedClient: Plugin = {
  name: 'drop-unused-client',
  setup(build): void {
    build.onResolve({ filter: /^\.\.?\/.*\.js$/ }, ({ path, resolveDir }) =>
      /@kubernetes[\\/]client-node[\\/]/.test(resolveDir)
        ? { path: join(resolveDir, path), sideEffects: false }
        : undefined,
    );
  },
};
