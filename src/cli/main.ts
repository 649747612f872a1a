import type { Program } from '../runtime/host/host.ts';
import { Failure } from '../values/failure.ts';
import { Invocation } from './invocation.ts';
import { commandIn, parseCommandLine } from './parse/command-line.ts';
import { printError, watchOutput } from './print/output.ts';

/** Runs one command, and returns its exit code. */
export async function main(program: Program, argv: readonly string[]): Promise<number> {
  const checkOutput = watchOutput();
  try {
    const code = await dispatch(program, argv);
    await checkOutput();
    return code;
  } catch (error) {
    printError(`Error: ${describe(error)}`);
    return commandIn(argv)?.errorExitCode ?? 1;
  }
}

async function dispatch(program: Program, argv: readonly string[]): Promise<number> {
  const line = await parseCommandLine(argv);
  if (!line) return 0;
  const call = new Invocation(program, line);
  try {
    const run = await line.command.load();
    return (await run(call)) ?? 0;
  } finally {
    await call.close();
  }
}

/** Only a bug gets a stack trace. An error of the system, such as a full disk, is none. */
function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error instanceof Failure || 'syscall' in error ? error.message : (error.stack ?? error.message);
}
