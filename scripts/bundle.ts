import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type BuildOptions } from 'esbuild';
import { dropUnusedClient } from './bundle-plugins.ts';
import { thirdPartyNotices } from './notices.ts';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const DIST = join(ROOT, 'dist');
export const MAIN = join(DIST, 'main.js');

const STAMP = join(DIST, '.build.json');
const INPUTS_OUTSIDE_SRC = [
  'LICENSE',
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  'scripts/bundle.ts',
  'scripts/bundle-plugins.ts',
  'scripts/notices.ts',
];

const OPTIONS = {
  absWorkingDir: ROOT,
  entryPoints: ['src/main.ts'],
  outdir: DIST,
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // A dependency of the Kubernetes client asks for Node's own copy, which makes Node 24 print a deprecation warning.
  alias: { punycode: 'punycode/punycode.js' },
  plugins: [dropUnusedClient],
  // V8 keeps the source in memory, so it is compacted; names stay, for readable stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: 'eof',
  // Bundled CommonJS packages still require() Node's own modules.
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
  },
  metafile: true,
  write: false,
  logLevel: 'warning',
} satisfies BuildOptions;

interface Stamp {
  readonly digest: string;
  /** Relative to dist. */
  readonly files: readonly string[];
}

/** Replaces dist with a bundle of src/main.ts, unless dist is current. Returns whether it built. */
export async function buildIfStale(): Promise<boolean> {
  const digest = digestOfInputs();
  const previous = readStamp();
  if (previous?.digest === digest && previous.files.every((file) => fs.existsSync(join(DIST, file)))) return false;

  const { outputFiles, metafile } = await build(OPTIONS);
  const files = new Map<string, string>([
    ['package.json', '{ "type": "module" }\n'],
    ['LICENSE', fs.readFileSync(join(ROOT, 'LICENSE'), 'utf8')],
    ['THIRD-PARTY-NOTICES.txt', thirdPartyNotices(ROOT, Object.keys(metafile.inputs))],
  ]);
  for (const { path, text } of outputFiles) files.set(relative(DIST, path), text);

  fs.rmSync(DIST, { recursive: true, force: true });
  for (const [file, text] of files) {
    const path = join(DIST, file);
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, text, { mode: path === MAIN ? 0o755 : 0o644 });
  }
  // Last, so that a build that was interrupted counts as stale.
  fs.writeFileSync(STAMP, JSON.stringify({ digest, files: [...files.keys()] } satisfies Stamp));
  return true;
}

function digestOfInputs(): string {
  const sources = fs.readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' });
  const hash = createHash('sha256');
  for (const file of [...INPUTS_OUTSIDE_SRC, ...sources.map((source) => join('src', source)).toSorted()]) {
    const path = join(ROOT, file);
    if (fs.statSync(path, { throwIfNoEntry: false })?.isFile())
      hash.update(`\0${file}\0`).update(fs.readFileSync(path));
  }
  return hash.digest('hex');
}

function readStamp(): Stamp | undefined {
  return fs.existsSync(STAMP) ? (JSON.parse(fs.readFileSync(STAMP, 'utf8')) as Stamp) : undefined;
}
