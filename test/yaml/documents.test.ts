import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { describeProblem } from '../../src/base/input-error.ts';
import { CORE_YAML, KUBECTL_YAML } from '../../src/yaml/dialects.ts';
import { parseDocuments } from '../../src/yaml/documents.ts';

const parse = (text: string, dialect = KUBECTL_YAML) => parseDocuments(text, 'f', dialect);
const values = (text: string, dialect = KUBECTL_YAML) => parse(text, dialect).documents.map(({ value }) => value);
const problems = (text: string, dialect = KUBECTL_YAML) => parse(text, dialect).problems.map(describeProblem);

describe('values', () => {
  // Each is what `kubectl label --local -o json` (1.34) makes of it.
  test.each<[string, unknown]>([
    ['y', true],
    ['n', false],
    ['On', true],
    ['OFF', false],
    ['oFF', 'oFF'],
    ['"yes"', 'yes'],
    ['0644', 420],
    ['0o17', 15],
    ['089', 89],
    ['0X1f', 31],
    ['-0b11', -3],
    ['1_000', 1000],
    ['_1', '_1'],
    ['1:30', '1:30'],
    ['1e3', 1000],
    ['1e', '1e'],
    ['1e999', '1e999'],
    ['-.5', -0.5],
    ['5.', 5],
    ['2024-01-01T10:00:00Z', '2024-01-01T10:00:00Z'],
    ['!!binary aGk=', 'hi'],
    ['!!str 1', '1'],
    ['!!int "1"', 1],
    ['!foo 1', '1'],
    ['!foo {a: 1}', { a: 1 }],
    ['<<', '<<'],
    ['{on: 1, 0x10: 3}', { true: 1, 16: 3 }],
    ['{a: 1, a: 2}', { a: 2 }],
    ['{a: 1, <<: {a: 2, b: 3}}', { a: 2, b: 3 }],
    ['{<<: {a: 2}, a: 1}', { a: 1 }],
    ['{<<: [{a: 2}, {a: 3}]}', { a: 2 }],
    ['{"<<": {a: 1}}', { '<<': { a: 1 } }],
    ['[\n1,\n2\n]', [1, 2]],
    ['"a\nb"', 'a b'],
    ['[a, null]', ['a', null]],
  ])('%j reads as kubectl reads it', (text, value) => {
    expect(values(`spec:\n  v: ${text}`)).toEqual([{ spec: { v: value } }]);
  });

  test('integers beyond 2^53 stay exact', () => {
    expect(values('[9007199254740991, 9007199254740993]')).toEqual([[9007199254740991, '9007199254740993']]);
  });

  test('null fields are dropped, also over a merged value', () => {
    expect(values('a:\nb: {<<: {c: 1, d: 2}, c: ~}')).toStrictEqual([{ b: { d: 2 } }]);
  });

  test('an alias is a copy', () => {
    const [{ a, b }] = values('a: &x {c: 1}\nb: *x') as any;
    expect(b).toEqual(a);
    expect(b).not.toBe(a);
  });

  test('__proto__ is a key like any other', () => {
    expect(JSON.stringify(values('{__proto__: {a: 1}}'))).toBe('[{"__proto__":{"a":1}}]');
  });

  test('the core dialect keeps off and dates as text, and refuses a repeated key', () => {
    expect(values('[off, false, 010, 2027-03-01]', CORE_YAML)).toEqual([['off', false, 10, '2027-03-01']]);
    expect(problems('a: 1\nb: 2\na: 3', CORE_YAML)).toEqual(['f:3:1: the key "a" is given twice; keep one']);
  });

  test('any JSON without nulls reads as JSON.parse reads it', () => {
    const leaf = fc.oneof(fc.string({ unit: 'binary' }), fc.integer(), fc.boolean());
    const object = fc.dictionary(fc.string(), fc.oneof(leaf, fc.array(leaf), fc.dictionary(fc.string(), leaf)));
    const property = fc.property(object, fc.constantFrom('', '  ', '\t'), (value, indent) => {
      const text = JSON.stringify(value, undefined, indent);
      expect(values(text)).toEqual([JSON.parse(text)]);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('documents', () => {
  test('empty documents, comments, directives and end markers are passed over', () => {
    const text = '# top\n%YAML 1.1\n---\na: 1\n...\n---\n# Source: x\n--- # note\nb: |\n  ---\n---\n';
    expect(parse(text).problems).toEqual([]);
    expect(values(text)).toEqual([{ a: 1 }, { b: '---\n' }]);
  });

  test('JSON objects may follow one another', () => {
    expect(values('{"a": "}{\\""}\n{"b": {}}{"c": 1}')).toEqual([{ a: '}{"' }, { b: {} }, { c: 1 }]);
    expect(values('{"a": 1}\n---\n{"b": 2}')).toEqual([{ a: 1 }, { b: 2 }]);
  });

  test('a broken document is named by line and hides no other', () => {
    const text = 'a: 1\n---\nb:\n\tc: hunter2\n---\nd: 1';
    expect(values(text)).toEqual([{ a: 1 }, { d: 1 }]);
    expect(problems(text)).toEqual(['f:4:1: not valid YAML or JSON: tab characters must not be used in indentation']);
  });

  test.each(['a: {{ .Values.a }}', 'a: 1\n{{- if .Values.b }}\nb: 1\n{{- end }}', 'a: "{{ include "name" . }}-test"'])(
    '%j is called a template',
    (text) => {
      expect(problems(text)).toEqual([expect.stringContaining('render it first')]);
    },
  );

  test('a number that JSON lacks is refused', () => {
    expect(problems('a:\n  b: .inf')).toEqual([expect.stringMatching(/^f:2:3: JSON has no number/)]);
  });
});

describe('limits', () => {
  test('aliases that multiply are refused', () => {
    const levels = Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n}, `.repeat(9)}]`);
    expect(problems(['l0: &l0 [x]', ...levels].join('\n'))).toEqual([expect.stringContaining('limit of 1,000,000')]);
  });

  test('thousands of ordinary merges pass', () => {
    const [{ all }] = values(`base: &base {a: 1, b: 2, c: 3}\nall:\n${'- <<: *base\n'.repeat(5000)}`) as any;
    expect(all[4999]).toEqual({ a: 1, b: 2, c: 3 });
  });

  test('nesting passes up to the limit', () => {
    expect(problems('['.repeat(200) + ']'.repeat(200))).toEqual([]);
  });

  test.each(['['.repeat(201) + ']'.repeat(201), '['.repeat(100_000), '&a [*a]', '&a {<<: *a}'])(
    'nesting beyond the limit is refused (%#)',
    (text) => expect(problems(text)).toEqual([expect.stringContaining('limit of 200 levels')]),
  );
});

describe('positions', () => {
  const text = `first: 1
---
# comment
base: &base
  cpu: 1
list:
  -
  - name: a   # comment
    "quoted": {x: 1, z: [5, 6]}
  - <<: *base
    copy: *base
`;
  test.each([
    [[], 4, 1],
    [['list'], 6, 1],
    [['list', 1], 8, 5],
    [['list', 1, 'quoted'], 9, 5],
    [['list', 1, 'quoted', 'z', 1], 9, 29],
    [['list', 1, 'quoted', 'absent', 'deeper'], 9, 5],
    [['list', 7], 6, 1],
    [['list', 2, 'cpu'], 5, 3],
    [['list', 2, 'copy'], 11, 5],
    [['list', 2, 'copy', 'cpu'], 5, 3],
  ])('%j is at %i:%i', (path, line, column) => {
    expect(parse(text).documents[1]!.placeOf(path)).toEqual({ file: 'f', line, column });
  });

  test('JSON has positions too', () => {
    const [, second] = parse('{"a": 1}\n{\n  "b": [\n    {"c": 1}\n  ]\n}').documents;
    expect(second!.placeOf(['b', 0, 'c'])).toMatchObject({ line: 4, column: 6 });
  });
});
