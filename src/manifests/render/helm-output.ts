import { join } from 'node:path';
import { valueAt } from '../../base/decode.ts';
import type { Path } from '../../base/path.ts';
import type { YamlDocument } from '../../yaml/documents.ts';
import type { SourceDocument, SourcePlace } from '../load.ts';
import { peekArchive, peekText } from '../peek.ts';
import { CHART_FILE, chartsNearby, helpersOf, templateFileOf, type Chart } from './chart.ts';
import { headOf, TemplateLines } from './template-lines.ts';
import { outlineOf } from './template-outline.ts';

const SOURCE = /^# Source: ([^/]+\/(?:charts\/[^/]+\/)*(?:templates|crds)\/.+?)\s*$/;
const SEPARATOR = /^---(?:\s|$)/;

/** One document of the output, with the template that Helm's comment names. */
interface Section {
  readonly source: string | undefined;
  /** The number of its first line. */
  readonly first: number;
  readonly lines: string[];
}

function sectionOfEachLine(output: string): Section[] {
  const lines = output.split('\n');
  let section: Section = { source: undefined, first: 1, lines: [] };
  return lines.map((line, at) => {
    if (SEPARATOR.test(line) || at === 0) {
      const named = SOURCE.exec(SEPARATOR.test(line) ? (lines[at + 1] ?? '') : line)?.[1];
      // Helm copies a file of CRDs whole, under one comment.
      const source = named ?? (section.source?.includes('/crds/') ? section.source : undefined);
      section = { source: source?.split('/').includes('..') ? undefined : source, first: at + 1, lines: [] };
    }
    section.lines.push(line);
    return section;
  });
}

/** A field that the template does not write itself is placed at the nearest parent that it does write. */
function placeIn(
  file: string,
  template: TemplateLines,
  rendered: YamlDocument,
  first: number,
  path: Path,
): SourcePlace {
  for (let length = path.length; length > 0; length--) {
    const { line, column } = rendered.placeOf(path.slice(0, length));
    const source = template.sourceOf(line - first);
    if (source === undefined) break;
    if (source === 'inserted') continue;
    return { file, line: source.line, ...(column <= (headOf(source.start)?.length ?? 0) && { column }) };
  }
  return { file };
}

/**
 * Whether Helm's idea of the cluster may have chosen this apiVersion. Piped output was most likely rendered with no
 * idea of it. Even when told the cluster's APIs, Helm adds all that it was built with, removed ones too.
 */
function mayBeGuessed(object: unknown, code: string, isPiped: boolean): boolean {
  const test = `.Has "${String(valueAt(object, ['apiVersion']))}"`;
  return isPiped ? code.includes('.Capabilities') : code.replaceAll(/\s+/g, ' ').includes(test);
}

/** What can have chosen a template's apiVersion: itself, and the named templates if it calls one for that or before it. */
function codeBehind(template: string, chart: Chart): string {
  const callsHelper = /^apiVersion:.*\{\{|\b(?:include|template) [^]*^apiVersion:/m.test(template);
  return callsHelper ? `${template}\n${helpersOf(chart)}` : template;
}

function traced(
  rendered: YamlDocument,
  section: Section,
  source: string,
  chart: Chart,
  isPiped: boolean,
): SourceDocument {
  const { value } = rendered;
  const found = templateFileOf(chart, source.split('/').slice(1));
  if (found === undefined) {
    const file = join(chart.folder, CHART_FILE);
    const isApiVersionGuessed = (): boolean => mayBeGuessed(value, helpersOf(chart), isPiped);
    return { value, file, renderedFrom: source, placeOf: () => ({ file }), isApiVersionGuessed };
  }
  const { file, isCopy } = found;
  const read = (): string => peekText(file) ?? '';
  let template: TemplateLines | undefined;
  return {
    value,
    file,
    placeOf(path): SourcePlace {
      if (isCopy) return { file };
      template ??= new TemplateLines(outlineOf(read()), section.lines);
      return placeIn(file, template, rendered, section.first, path);
    },
    isApiVersionGuessed: () => mayBeGuessed(value, codeBehind(read(), chart), isPiped),
  };
}

/** Points the documents of `helm template` at their templates. One that names none is placed at `file`. */
export function traceRendered(
  output: string,
  documents: readonly YamlDocument[],
  chart: Chart | undefined,
  file: string,
): SourceDocument[] {
  const sections = sectionOfEachLine(output);
  return documents.map((rendered) => {
    const section = sections[rendered.placeOf([]).line - 1];
    if (chart !== undefined && section?.source !== undefined)
      return traced(rendered, section, section.source, chart, false);
    const { value } = rendered;
    const isApiVersionGuessed = (): boolean => mayBeGuessed(value, peekArchive(file) ?? '', false);
    return { value, file, renderedFrom: section?.source, placeOf: () => ({ file }), isApiVersionGuessed };
  });
}

/** The same for a pipe. Helm's comments start with the chart's name and not its folder, so the chart is looked for. */
export function tracePiped(output: string, documents: readonly YamlDocument[]): readonly SourceDocument[] {
  if (!output.includes('# Source: ')) return documents;
  const sections = sectionOfEachLine(output);
  let nearby: Chart[] | undefined;
  return documents.map((rendered) => {
    const section = sections[rendered.placeOf([]).line - 1];
    if (section?.source === undefined) return rendered;
    const { source } = section;
    const [name, ...steps] = source.split('/');
    const named = (nearby ??= chartsNearby()).filter((chart) => chart.name === name);
    const [chart, rival] = named.filter((one) => steps[0] === 'charts' || templateFileOf(one, steps));
    if (chart !== undefined && rival === undefined) return traced(rendered, section, source, chart, true);
    return { value: rendered.value, file: source, placeOf: () => ({ file: source }) };
  });
}
