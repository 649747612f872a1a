import { existsSync } from 'node:fs';
import { Failure } from '../../values/failure.ts';
import type { Json, JsonObject } from '../../values/json.ts';
import { resolveText } from '../../values/resolve.ts';
import type { RunBody, Step } from '../../workflow/step.ts';
import type { Workplace } from '../action.ts';
import { findProvider } from '../harness/find-provider.ts';
import { missingBinary } from '../harness/missing-binary.ts';
import { resolvePath } from '../paths.ts';
import { programProblem } from './find-program.ts';
import { withScope } from './place.ts';
import { shebangOf } from './shebang.ts';
import { chooseShell } from './shell.ts';

export interface HostCheck {
  readonly field: string;
  readonly message: string;
}

/** Words that a shell answers to itself. */
const SHELL_WORDS = `. alias bg break builtin case cd command continue coproc declare dirs echo eval exec exit export false fg
  for function getopts hash if jobs kill let local mapfile popd print printf pushd pwd read readarray readonly return select
  set setopt shift shopt source test time times trap true type typeset ulimit umask unalias unset until wait while`;

/** Why a step may fail on this host. It runs nothing, and passes over whatever only a run can tell. */
export async function checkHost({ body }: Step, place: Workplace): Promise<HostCheck[]> {
  if (body.kind === 'run') return checkRun(body, place);
  if (body.kind === 'exec') return checkProgram('with.command', 'command', await known(body.command, place), place);
  if (body.kind !== 'action') return [];
  if (body.action === 'harness.run') return checkAgent(body.inputs, place);
  if (/^file\.(copy|move)$/.test(body.action)) return checkFile('source', body.inputs, place);
  return /^file\.(read|stat|list|delete)$/.test(body.action) ? checkFile('path', body.inputs, place) : [];
}

async function checkRun(body: RunBody, workplace: Workplace): Promise<HostCheck[]> {
  const place = withScope(workplace, workplace.scope, (text) => text);
  try {
    if (body.interpreter) return checkProgram('run', 'command', await known(body.interpreter[0], place), place);
    const shell = await chooseShell(body.shell, place);
    const shebang = body.form === 'script' && !shell.isStepsOwn && (await shebangOf(body.texts[0] ?? '', place));
    if (shebang) return checkProgram('run', 'shebang interpreter', shebang.program, place);
    const checks = checkProgram('shell', 'shell', shell.program, place);
    if (checks.length > 0 || shell.family !== 'sh' || body.form === 'script') return checks;
    return [...new Set(body.texts.map(leadingProgram))].flatMap((name) => checkProgram('run', 'command', name, place));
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

function checkProgram(field: string, role: string, program: string | undefined, place: Workplace): HostCheck[] {
  const problem = program && !program.includes('$') && programProblem(program, place);
  return problem ? [{ field, message: `${role} "${program}" ${problem}` }] : [];
}

async function checkAgent(inputs: JsonObject, place: Workplace): Promise<HostCheck[]> {
  const provider = findProvider((await known(inputs.provider, place)) ?? '', place.workflow.sections.harnesses);
  const message = provider && missingBinary(provider, place);
  return message ? [{ field: 'with.provider', message }] : [];
}

async function checkFile(key: string, inputs: JsonObject, place: Workplace): Promise<HostCheck[]> {
  const path = inputs.missing_ok ? undefined : await known(inputs[key], place);
  if (!path || existsSync(resolvePath(path, place))) return [];
  return [{ field: `with.${key}`, message: `file "${path}" does not exist` }];
}

/** A field's value, unless some of it arrives only during a run. */
async function known(value: Json | undefined, { scope }: Workplace): Promise<string | undefined> {
  const text = typeof value === 'string' ? await resolveText(value, scope) : undefined;
  return text?.includes('$') ? undefined : text;
}
