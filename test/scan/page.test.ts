import { expect, test } from 'vitest';
import { hostilePage } from './hostile-page.ts';

test('the page holds no markup or terminal control from a name', () => {
  const html = hostilePage();
  expect(html).toContain('&#60;img src=x');
  expect(html.match(/<img|<script|\p{Bidi_Control}|[^\P{Cc}\n]/gu)).toEqual(['<script']);
});
