import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ParserOptions } from 'prettier';
import { parsers } from 'prettier/plugins/markdown';
import { expect, test } from 'vitest';

interface MarkdownNode {
  type: string;
  value?: string;
  url?: string;
  children?: MarkdownNode[];
}

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const HAS_SCHEME = /^[a-z][a-z\d+.-]*:/i;

const withDescendants = (node: MarkdownNode): MarkdownNode[] => [
  node,
  ...(node.children ?? []).flatMap(withDescendants),
];
const textOf = (node: MarkdownNode): string => node.value ?? (node.children ?? []).map(textOf).join('');
const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');

/** The relative links of a page, and the anchors that GitHub gives its headings. */
async function outline(markdown: string) {
  const nodes = withDescendants(await parsers.markdown.parse(markdown, {} as ParserOptions));
  const anchors = new Set<string>();
  for (const heading of nodes.filter(({ type }) => type === 'heading')) {
    const slug = textOf(heading)
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-');
    let anchor = slug;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${slug}-${repeat}`;
    anchors.add(anchor);
  }
  return { anchors, links: nodes.flatMap(({ url }) => (url === undefined || HAS_SCHEME.test(url) ? [] : [url])) };
}

const outlines = new Map<string, ReturnType<typeof outline>>();
function outlineOf(file: string) {
  if (!outlines.has(file)) outlines.set(file, outline(read(file)));
  return outlines.get(file)!;
}

async function brokenLinks(page: string, markdown: string) {
  const own = await outline(markdown);
  const broken: string[] = [];
  for (const link of own.links) {
    const [path, anchor] = link.split('#').map(decodeURIComponent);
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(ROOT, target))) broken.push(`${link}: no such file`);
    else if (anchor && target.endsWith('.md')) {
      const { anchors } = path ? await outlineOf(target) : own;
      if (!anchors.has(anchor)) broken.push(`${link}: no such heading`);
    }
  }
  return broken;
}

const pagesIn = (folder: string) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.md'))
    .map((file) => join(folder, file));

test.each(['README.md', ...pagesIn('docs'), ...pagesIn('examples')])('the links of %s resolve', async (page) => {
  expect(await brokenLinks(page, read(page))).toEqual([]);
});

test('a missing file or heading is found, but not in code or on another site', async () => {
  const markdown = [
    '# What `Ignore` means?',
    '## Twice\n## Twice',
    '[a](#what-ignore-means) [b](#twice-1) [c](rules.md#quota-fit) [d](https://example.com/#e) `[f](code.md)`',
    '[g](#twice-2) ![h](absent.png)',
    '| table |\n| - |\n| [i](rules.md#absent) |',
    '[j]: absent.md',
  ].join('\n\n');
  expect(await brokenLinks('docs/concepts.md', markdown)).toEqual([
    '#twice-2: no such heading',
    'absent.png: no such file',
    'rules.md#absent: no such heading',
    'absent.md: no such file',
  ]);
});
