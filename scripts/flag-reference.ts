import type { Argument, Command, Option } from 'commander';
import { createProgram } from '../src/cli/program.ts';
import { fence, table } from './markdown.ts';

const INTRODUCTION = `<!-- Generated from src/cli by \`npm run generate\`. Do not edit. -->

# Flags

This page lists the arguments and flags of every command. \`plimsoll COMMAND --help\` prints the same in a terminal.
Only \`serve\` also reads its flags from environment variables.`;

/** A default that is no fixed value is written at the end of the description. */
const DESCRIBED_DEFAULT = / \(default: (.+)\)$/;
const CODE = /`[^`]+`|(?<![\w-])(?:--[a-z][-a-z]*|-[A-Z]\b|\*|''|~\/[\w./]+|[A-Z]{8,}[A-Z_]*)/g;

export function flagReference(): string {
  const commands = runnableCommands(createProgram('plimsoll'));
  const rows = commands.map((command) => [
    `[\`${nameOf(command)}\`](#${nameOf(command).replaceAll(' ', '-')})`,
    sentence(command.description()),
  ]);
  return [INTRODUCTION, table(['Command', 'Purpose'], rows), ...commands.flatMap(section)].join('\n\n');
}

function runnableCommands(command: Command): Command[] {
  return command.commands.length === 0 ? [command] : command.commands.flatMap(runnableCommands);
}

function nameOf(command: Command): string {
  return command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();
}

function section(command: Command): string[] {
  const hasVariables = command.options.some(({ envVar }) => envVar !== undefined);
  const rows = [
    ...command.registeredArguments.map((argument) => [`\`${argument.name()}\``, ...defaultAndMeaning(argument)]),
    ...command.options.map((option) => [
      `\`${option.flags}\``,
      ...(hasVariables ? [option.envVar === undefined ? '' : `\`${option.envVar}\``] : []),
      ...defaultAndMeaning(option),
    ]),
  ];
  const first = command.registeredArguments.length === 0 ? 'Flag' : 'Argument or flag';
  return [
    `## ${nameOf(command)}`,
    sentence(command.description()),
    fence('text', command.createHelp().commandUsage(command)),
    table([first, ...(hasVariables ? ['Variable'] : []), 'Default', 'Meaning'], rows),
    ...epilogue(command),
  ];
}

function defaultAndMeaning(input: Argument | Option): [string, string] {
  const value: unknown = input.defaultValueDescription ?? input.defaultValue;
  const described = DESCRIBED_DEFAULT.exec(input.description)?.[1] ?? '';
  const choices = input.argChoices?.map((choice) => `\`${choice}\``).join(', ');
  return [
    typeof value === 'string' || typeof value === 'number' ? `\`${value}\`` : withCode(described),
    sentence(input.description.replace(DESCRIBED_DEFAULT, '')) + (choices ? ` One of ${choices}.` : ''),
  ];
}

/** What `--help` prints below the flags. Commander gives it out only by writing it. */
function epilogue(command: Command): string[] {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const paragraphs = help.replace(command.helpInformation(), '').split('\n\n');
  return paragraphs.map((paragraph) => {
    const [, examples] = paragraph.split('Examples:\n');
    return examples === undefined ? withCode(paragraph.trim()) : fence('sh', examples.replace(/^ +/gm, '').trim());
  });
}

function sentence(description: string): string {
  return `${withCode(description.charAt(0).toUpperCase() + description.slice(1))}.`;
}

function withCode(text: string): string {
  return text.replace(CODE, (code) => (code.startsWith('`') ? code : `\`${code}\``));
}
