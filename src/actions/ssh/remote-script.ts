import type { Command } from '../../process/launch.ts';
import { TRACE_VARIABLES } from '../../run/trace/context.ts';
import { Failure } from '../../values/failure.ts';
import { resolveConsts } from '../../values/references.ts';
import type { Variables } from '../../values/scope.ts';
import { insertIntoScript, insertIntoShell } from '../../values/shell/insert.ts';
import { splitWords } from '../../values/words.ts';
import type { Attempt } from '../action.ts';
import { argumentProblem } from '../command/arguments.ts';
import { fitEnvironment } from '../command/environment.ts';
import { shebangOf } from '../command/shebang.ts';
import { languageOf } from '../command/shell.ts';
import { optionsBeforeText, quoted } from '../command/shell-command.ts';
import type { RunInputs } from './actions.ts';
import type { Job } from './supervisor.ts';

const ALWAYS_PASSED = ['DAG_NAME', 'DAG_RUN_ID', 'DAG_RUN_STEP_NAME', ...TRACE_VARIABLES];
/** This machine's values would be wrong there. */
const NEVER_PASSED = ['PATH', 'PWD', 'DAGU_OUTPUT_FILE'];
/** `set -e` overlooks the failure of `a` in `a && b`, so each entry of a list is followed by a command with its status. */
const CHECK = '_same_status';
const DEFINE_CHECK = `${CHECK}() { return "$?"; }; `;

/** Plans commands, as written, for the remote shell. Values become its variables, as they do for a local one. */
export async function remoteScript(
  commands: readonly string[],
  inputs: RunInputs,
  attempt: Attempt,
): Promise<Pick<Job, 'shell' | 'script' | 'setUp'>> {
  const written = commands.join('\n');
  const shebang = attempt.writtenInputs?.shell ? undefined : await shebangOf(written, attempt);
  const shell = shebang ?? namedShell(inputs, attempt);
  const variables = variablesFor(written, attempt);
  const scope = { ...attempt.scope, variables: new Map([...attempt.scope.variables].filter(isPassed)) };
  const { env, withheld } = fitEnvironment(variables);
  const exports = assignments(new Map(Object.entries(env)), 'export ');
  if (languageOf(shell) === 'foreign') {
    return { shell, setUp: exports, script: await insertIntoScript(written, scope, { expandsVariables: false }) };
  }
  const { text, values } = await insertIntoShell(commands.join(`\n${CHECK}\n`), scope, {
    oneLine: !/[\r\n]/.test(written),
  });
  const unexported = assignments(new Map([...withheld, ...values]), '');
  // Under `eval` the shell has read the whole text, so no command can take the rest of it as its input.
  const script = `${exports}${unexported}${DEFINE_CHECK}${shebang ? '' : 'set -e; '}eval ${quoted(text)} </dev/null\n`;
  return { shell, setUp: '', script };
}

function namedShell({ shell, shell_args: more }: RunInputs, attempt: Attempt): Command {
  const [program = '/bin/sh', ...own] = shell.length === 1 ? splitWords(shell[0] ?? '') : shell;
  const args = [...own, ...more];
  const problem = argumentProblem([program, ...args].join(' '), attempt);
  if (problem) throw new Failure(`with.shell ${problem}`);
  return { program, args: optionsBeforeText({ program, args, family: 'sh', isStepsOwn: true, packages: [] }) };
}

/** The server is another machine, so it gets only the variables that the step names or sets. */
function variablesFor(written: string, { scope, step }: Attempt): Variables {
  const named = resolveConsts(written, scope.consts).match(/\w+/g) ?? [];
  const wanted = new Set([...ALWAYS_PASSED, ...step.env.map(({ name }) => name), ...named]);
  return new Map([...scope.variables].filter(isPassed).filter(([name]) => wanted.has(name) && isShellName(name)));
}

function isPassed([name]: readonly [string, string]): boolean {
  return !NEVER_PASSED.includes(name);
}

function isShellName(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name);
}

function assignments(variables: Variables, prefix: string): string {
  return Array.from(variables, ([name, value]) => {
    if (value.includes('\0')) {
      throw new Failure(
        'the command reads a value with a NUL character. No shell variable can hold one: upload a file',
      );
    }
    return `${prefix}${name}=${quoted(value)}; `;
  }).join('');
}
