import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { valueAt } from '../../base/decode.ts';
import { decodeBytes } from '../../base/files/encoding.ts';
import { MAX_FILE_BYTES } from '../../base/files/read.ts';
import { asError, InputError } from '../../base/input-error.ts';

const LONGEST_CAUSE = 2000;

export type Command = readonly [program: string, subcommand: string];

/** A path that no program can take for a flag, a repository or a URL. */
export function asLocalPath(path: string): string {
  return /^(?:\.{0,2}[/\\]|[a-z]:[/\\])/i.test(path) ? path : `./${path}`;
}

function causeOf(error: unknown): string {
  const [code, signal, stderr] = ['code', 'signal', 'stderr'].map((key) => valueAt(error, [key]));
  if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') return `it printed more than ${MAX_FILE_BYTES / 2 ** 20} MiB`;
  const said = stderr instanceof Uint8Array ? decodeBytes(stderr).trim() : '';
  // The cause comes last, after any warnings.
  if (said !== '') return said.replaceAll(/\s*\n\s*/g, ' ').slice(-LONGEST_CAUSE);
  if (typeof signal === 'string') return `it was ended by ${signal}`;
  return typeof code === 'number' ? `it exited with ${code}` : asError(error).message;
}

/** The output of the first of these commands that is on PATH, run without a shell. Errors are placed at `file`. */
export async function runTool(commands: readonly Command[], args: readonly string[], file: string): Promise<string> {
  for (const [program, subcommand] of commands) {
    try {
      const running = promisify(execFile)(program, [subcommand, ...args], {
        encoding: 'buffer',
        maxBuffer: MAX_FILE_BYTES,
      });
      running.child.stdin?.end();
      return decodeBytes((await running).stdout).replaceAll('\r\n', '\n');
    } catch (error) {
      if (valueAt(error, ['code']) === 'ENOENT') continue;
      throw new InputError({ file, message: `${program} ${subcommand} failed: ${causeOf(error)}` });
    }
  }
  const programs = commands.map(([program]) => program).join(' or ');
  throw new InputError({ file, message: `--render needs ${programs}, which is not on PATH` });
}
