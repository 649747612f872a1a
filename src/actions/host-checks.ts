import { existsSync } from 'node:fs';
import { Failure } from '../values/failure.ts';
import type { Json, JsonObject } from '../values/json.ts';
import { resolveText } from '../values/resolve.ts';
import type { RunBody, Step } from '../workflow/step.ts';
import type { ExecutionContext } from './action.ts';
import { withScope } from './command/context.ts';
import { programProblem } from './command/find-program.ts';
import { shebangOf } from './command/shebang.ts';
import { chooseShell } from './command/shell.ts';
import { findProvider } from './harness/candidates.ts';
import { missingBinary } from './harness/unavailable.ts';
import { resolvePath } from './paths.ts';

export interface HostCheck {
  readonly field: string;
  readonly message: string;
}

/** Shell builtins and keywords, which need no program on `PATH`. */
const SHELL_WORDS = `. alias bg break builtin case cd command continue coproc declare dirs echo eval exec exit export false fg
  for function getopts hash if jobs kill let local mapfile popd print printf pushd pwd read readarray readonly return select
  set setopt shift shopt source test time times trap true type typeset ulimit umask unalias unset until wait while`;

/** Lists why a step may fail on this host. It runs nothing, and skips whatever is only known during a run. */
export async function checkHost({ body, container }: Step, context: ExecutionContext): Promise<HostCheck[]> {
  if (container) return [];
  if (body.kind === 'run') return checkRun(body, context);
  if (body.kind === 'exec') return checkProgram('with.command', 'command', await known(body.command, context), context);
  if (body.kind !== 'action') return [];
  if (body.isCodingAgent) return checkAgent(body.inputs, context);
  if (/^file\.(copy|move)$/.test(body.action)) return checkFile('source', body.inputs, context);
  return /^file\.(read|stat|list|delete)$/.test(body.action) ? checkFile('path', body.inputs, context) : [];
}

async function checkRun(body: RunBody, outer: ExecutionContext): Promise<HostCheck[]> {
  const context = withScope(outer, outer.scope, (text) => text);
  try {
    if (body.interpreter) return checkProgram('run', 'command', await known(body.interpreter[0], context), context);
    const shell = await chooseShell(body.shell, context);
    const shebang = body.form === 'script' && !shell.isStepsOwn && (await shebangOf(body.texts[0] ?? '', context));
    if (shebang) return checkProgram('run', 'shebang interpreter', shebang.program, context);
    const checks = checkProgram('shell', 'shell', shell.program, context);
    if (checks.length > 0 || shell.family !== 'sh' || body.form === 'script') return checks;
    return [...new Set(body.texts.map(leadingProgram))].flatMap((name) =>
      checkProgram('run', 'command', name, context),
    );
  } catch (error) {
    if (error instanceof Failure) return [{ field: 'run', message: error.message }];
    throw error;
  }
}

/** The program that a command starts with, when that is a plain word. */
function leadingProgram(text: string): string | undefined {
  const word = /^\s*([\p{L}\p{N}_./+-]+)(?=$|[;&|]|\s+(?![\s(]))/u.exec(text)?.[1];
  return word && !SHELL_WORDS.split(/\s+/).includes(word) ? word : undefined;
}

function checkProgram(
  field: string,
  role: string,
  program: string | undefined,
  context: ExecutionContext,
): HostCheck[] {
  const problem = program && !program.includes('$') && programProblem(program, context);
  return problem ? [{ field, message: `${role} "${program}" ${problem}` }] : [];
}

async function checkAgent(inputs: JsonObject, context: ExecutionContext): Promise<HostCheck[]> {
  const provider = findProvider((await known(inputs.provider, context)) ?? '', context.workflow.sections.harnesses);
  const message = provider && missingBinary(provider, context);
  return message ? [{ field: 'with.provider', message }] : [];
}

async function checkFile(key: string, inputs: JsonObject, context: ExecutionContext): Promise<HostCheck[]> {
  const path = inputs.missing_ok ? undefined : await known(inputs[key], context);
  if (!path || existsSync(resolvePath(path, context))) return [];
  return [{ field: `with.${key}`, message: `file "${path}" does not exist` }];
}

/** A field's resolved value, or `undefined` if part of it is only known during a run. */
async function known(value: Json | undefined, { scope }: ExecutionContext): Promise<string | undefined> {
  const text = typeof value === 'string' ? await resolveText(value, scope) : undefined;
  return text?.includes('$') ? undefined : text;
}
