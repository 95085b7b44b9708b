import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EXAMPLES, expectWalkThrough, replay } from './support/walk-through.ts';

/** It needs Helm, so test/tools/render.test.ts runs it. */
const WITH_HELM = 'render';

const walkThroughs = readdirSync(EXAMPLES).filter(
  (name) => name !== WITH_HELM && existsSync(join(EXAMPLES, name, 'README.md')),
);

test('a changed output or exit code shows in the replay', () => {
  const replayed = replay('$ plimsoll check absent.yaml\nall is well\n$ echo $?\n0\n', EXAMPLES);
  expect(replayed).toMatch(/^\$ plimsoll check absent.yaml\n.*absent.yaml.*\n\$ echo \$\?\n2\n$/s);
  expect(replayed).not.toContain('all is well');
});

test.each(walkThroughs)('examples/%s prints what its README shows', (name) => expectWalkThrough(name));
