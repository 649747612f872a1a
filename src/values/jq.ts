import { Failure } from './failure.ts';
import type { Json, JsonObject } from './json.ts';
import { byteLength } from './text.ts';

/** What one run of jq is given. It is plain data, so that it can be sent to another thread. */
export interface JqCall {
  readonly stdin: string;
  readonly program: string;
  readonly flags: string[];
}

/** What jq printed, or how it crashed. It prints results only when the whole program succeeded. */
export type JqResult = { readonly stdout: string; readonly stderr: string } | { readonly crash: string };

/** The program goes on jq's stack, and overflowing that would corrupt its memory. */
const MAX_PROGRAM_BYTES = 512 * 1024;

/** Every result of a jq program. It runs on this thread, and sees no environment variable or file. */
export async function runJq(program: string, input: Json, args: JsonObject = {}): Promise<Json[]> {
  const call = prepareJq(program, JSON.stringify(input), args, ['--compact-output']);
  const output = jqOutput(call, await callJq(call));
  return output === '' ? [] : output.split('\n').map((line) => JSON.parse(line));
}

/** `inputJson` stays text, because parsing it here would round large integers. */
export function prepareJq(program: string, inputJson: string, args: JsonObject, flags: string[]): JqCall {
  const bindings = Object.keys(args).map((name) => {
    if (!/^[A-Za-z_]\w*$/.test(name)) throw new Failure(`jq: ${JSON.stringify(name)} is not a valid variable name`);
    return `.[0]["${name}"] as $${name} | `;
  });
  // Collecting and counting the results first bounds them by jq's memory, and tells "no results" from a halt.
  const lines = [
    `{} as $ENV | {positional: [], named: .[0]} as $ARGS | ${bindings.join('')}.[1] | ` +
      '[label $__halt | def env: {}; def halt: break $__halt; def __main:',
    program.trim() === '' ? '.' : program,
    '; __main] | length, .[]',
  ];
  const whole = lines.join('\n');
  if (byteLength(whole) > MAX_PROGRAM_BYTES) {
    throw new Failure(
      `jq: the program is over the limit of ${MAX_PROGRAM_BYTES / 1024} KiB; pass data as input or args`,
    );
  }
  if (whole.includes('\0')) throw new Failure('jq: the program holds a NUL character; write it as \\u0000');
  return { stdin: `[${JSON.stringify(args)},${inputJson}]`, program: whole, flags };
}

/** The results as jq printed them, with no final newline. */
export function jqOutput(call: JqCall, ending: JqResult): string {
  if ('crash' in ending) {
    throw new Failure(`jq: the program ran out of memory, or its data is nested too deeply (${ending.crash})`);
  }
  if (ending.stdout === '')
    throw new Failure(`jq: ${explain(ending.stderr, call) || 'the program stopped with halt_error'}`);
  const countEnd = ending.stdout.indexOf('\n');
  return countEnd < 0 ? '' : ending.stdout.slice(countEnd + 1);
}

function explain(error: string, call: JqCall): string {
  const compileError = /^jq: error: (.*) at <top-level>, line (\d+)/.exec(error);
  if (!compileError) return error.replace(/^jq: error \(at [^)]*\):? /m, '');
  const [, reason = '', line] = compileError;
  if (Number(line) >= call.program.split('\n').length) return 'invalid program: syntax error, unexpected end';
  return `invalid program: line ${Number(line) - 1}: ${reason}`;
}

async function callJq(call: JqCall): Promise<JqResult> {
  const { loadJq } = await import('jq-wasm');
  // An instance stays broken after a crash, so each call gets its own.
  const jq = await loadJq();
  // biome-ignore lint/style/noRestrictedGlobals: jq-wasm sets the exit code to 0, which has to be undone.
  const host = process;
  const { exitCode } = host;
  try {
    return jq.raw(call.stdin, call.program, call.flags);
  } catch (error) {
    return { crash: String(error) };
  } finally {
    host.exitCode = exitCode;
  }
}
