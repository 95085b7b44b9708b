import { join } from 'node:path';
import type { Plugin } from 'esbuild';

/** On Node 24 an `import` of node:http also loads the WebSocket client, which takes 9 MiB. `require` does not. */
export const requireHttp: Plugin = {
  name: 'require-http',
  setup(build): void {
    build.onResolve({ filter: /^(node:)?https?$/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'required' } : undefined,
    );
    build.onLoad({ filter: /^/, namespace: 'required' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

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
