import type { Launch } from '../../process/launch.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import { resolveText } from '../../values/resolve.ts';
import type { ExecBody, RunBody } from '../../workflow/step.ts';
import type { Attempt, ExecutionContext } from '../action.ts';
import { resolvePath } from '../paths.ts';
import { resolveArguments } from './arguments.ts';
import type { CommandContext } from './context.ts';
import { processEnvironment } from './environment.ts';
import { programProblem } from './find-program.ts';
import { scriptLaunch, textLaunch } from './launch-builder.ts';
import { throwIfFailed } from './messages.ts';
import { shebangOf } from './shebang.ts';
import { chooseShell } from './shell.ts';

interface PlannedLaunch {
  readonly launch: Launch;
  /** What to call the program in the error if it is not found. */
  readonly role: 'shell' | 'shebang interpreter' | 'command';
}

/** Runs a `run` or `exec` step. All of its commands are validated before the first one starts. */
export async function runCommand(body: RunBody | ExecBody, attempt: Attempt): Promise<void> {
  const { launch, role } = body.kind === 'exec' ? await planExec(body, attempt) : await planRun(body, attempt);
  const { stdin } = attempt.step;
  const result = await attempt.launch(
    stdin === undefined ? launch : { ...launch, stdin: { file: await stdinFile(stdin, attempt) } },
  );
  if (result.ending === 'not-started') {
    const program = launch.commands[0]?.program ?? '';
    const problem = programProblem(program, attempt);
    if (problem) throw new Failure(`failed to resolve ${role} "${program}": it ${problem}`);
  }
  throwIfFailed(result);
}

/** A script that is no step's, in the workflow's shell. */
export async function planScript(script: string, context: CommandContext): Promise<Launch> {
  return scriptLaunch(await chooseShell(undefined, context), await shebangOf(script, context), script, context);
}

async function planExec(body: ExecBody, attempt: Attempt): Promise<PlannedLaunch> {
  const [program, ...args] = await resolveArguments([body.command, ...body.args], 'exec', attempt, {
    host: attempt.hostVariables,
    unresolved: 'fail',
  });
  if (!program) throw new Failure(`exec command "${body.command}" resolved to nothing; name a program`);
  const launch = { commands: [{ program, args }], cwd: attempt.cwd, env: processEnvironment(attempt.scope) };
  return { launch, role: 'command' };
}

async function planRun(body: RunBody, attempt: Attempt): Promise<PlannedLaunch> {
  const shell = await chooseShell(body.shell, attempt);
  if (body.form === 'commands') {
    if (shell.packages.length > 0 && shell.family !== 'nix') {
      throw new Failure(`shell_packages can only be used with nix-shell, and the shell is "${shell.program}"`);
    }
    const options = { stopsOnError: !shell.isStepsOwn, oneLine: true };
    return { launch: await textLaunch(shell, body.texts, options, attempt), role: 'shell' };
  }
  const script = body.texts[0] ?? '';
  const [program, ...args] = await resolveArguments(body.interpreter ?? [], 'command', attempt, { host: new Map() });
  if (program !== undefined) {
    return { launch: await scriptLaunch(shell, { program, args }, script, attempt), role: 'command' };
  }
  const shebang = shell.isStepsOwn ? undefined : await shebangOf(script, attempt);
  return {
    launch: await scriptLaunch(shell, shebang, script, attempt),
    role: shebang ? 'shebang interpreter' : 'shell',
  };
}

/** The file that a step's `stdin` names. */
async function stdinFile(written: string, context: ExecutionContext): Promise<string> {
  const path = await resolveText(written, context.scope, { unresolved: 'fail-variables-too' }).catch(
    (error: unknown) => {
      throw error instanceof Failure ? new Failure(`stdin: ${messageOf(error)}`) : error;
    },
  );
  if (path.trim() === '') throw new Failure(`stdin "${written}" resolved to an empty path`);
  return resolvePath(path, context);
}
