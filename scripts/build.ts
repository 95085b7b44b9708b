import { rmSync } from 'node:fs';
import { buildIfStale, DIST } from './bundle.ts';

// --clean builds even when dist is current, so that a package or an image holds nothing that was added to it.
if (process.argv.includes('--clean')) rmSync(DIST, { recursive: true, force: true });

// On stderr, because `npm pack` prints its result on stdout.
if (await buildIfStale()) console.error('Built dist/main.js');
