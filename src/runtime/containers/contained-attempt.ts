import { argumentProblem } from '../../actions/command/arguments.ts';
import type { Command, LaunchResult } from '../../process/launch.ts';
import { TRACE_VARIABLES } from '../../run/trace/context.ts';
import { resolveConsts } from '../../values/references.ts';
import type { Variables } from '../../values/scope.ts';
import { plainWords } from '../../values/shell/plain-words.ts';
import type { ContainerSpec } from '../../workflow/container.ts';
import { isCodingAgent } from '../../workflow/step.ts';
import type { Work } from '../context/work.ts';
import { containerWrapper, type Launching } from './launch.ts';
import { containerVariables } from './resolve.ts';

const ALWAYS_PASSED = ['DAG_NAME', 'DAG_RUN_ID', 'DAG_RUN_STEP_NAME', 'DAG_RUN_ARTIFACTS_DIR', ...TRACE_VARIABLES];
/** The host's values would be wrong inside. */
const NEVER_PASSED = ['PATH', 'PWD'];

/** The attempt of a step that has a container: its commands are planned for the container, and launched in it. */
export async function containedAttempt<T extends Launching>(attempt: T, work: Work): Promise<T> {
  const { step, workflow, scope } = attempt;
  const spec = step.container === 'root' ? workflow.containers?.root : step.container;
  if (!spec) throw new Error('the step has no container');
  const variables = await variablesInside(attempt, spec, work);
  const { body } = step;
  const mayLackShell =
    body.kind === 'run' && body.form === 'commands' && [...spec.shell, ...body.shell.words].length === 0;
  const wrapper = containerWrapper(attempt, work);
  return {
    ...attempt,
    scope: { ...scope, variables },
    workflow: { ...workflow, shell: { words: spec.shell, packages: [] } },
    defaultShell: 'sh',
    isSandboxed: false,
    // Nothing can be mounted in a container that is already running.
    questionFile: spec.exec ? undefined : attempt.questionFile,
    launch(...[launch, options]: Parameters<Launching['launch']>): Promise<LaunchResult> {
      const isPassed = ([name]: [string, string]): boolean => variables.has(name) || !scope.inherited.has(name);
      const env = Object.fromEntries(Object.entries(launch.env).filter(isPassed));
      const commands = mayLackShell ? launch.commands.map((each) => withoutShell(each, env, attempt)) : launch.commands;
      return attempt.launch({ ...launch, commands, env }, { ...options, wrapper });
    },
  };
}

/** An image is somebody else's program, so a command gets only the variables that its step names or sets. */
async function variablesInside(attempt: Launching, spec: ContainerSpec, { run }: Work): Promise<Variables> {
  const { step, scope } = attempt;
  const ofStep = step.env.map(({ name }) => name);
  const wanted = new Set([...ALWAYS_PASSED, ...ofStep, ...namesIn(attempt, spec)]);
  if (step.output.declared.length > 0) wanted.add('DAGU_OUTPUT_FILE');
  const isPassed = (name: string): boolean => wanted.has(name) || (isCodingAgent(step) && name !== 'DAGU_OUTPUT_FILE');
  const passed = [...scope.variables].filter(([name]) => isPassed(name) && !NEVER_PASSED.includes(name));
  if (step.container !== 'root') return new Map([...passed, ...(await containerVariables(spec, scope))]);
  const shared = await containerVariables(spec, run.environment.scope);
  return new Map([...passed, ...shared, ...passed.filter(([name]) => ofStep.includes(name))]);
}

function namesIn({ step: { body, stdin = '' }, scope }: Launching, spec: ContainerSpec): string[] {
  const texts = [stdin, ...spec.shell];
  if (body.kind === 'run') texts.push(...body.texts, ...body.shell.words, ...(body.interpreter ?? []));
  if (body.kind === 'exec') texts.push(body.command, ...body.args);
  return texts.flatMap((text) => resolveConsts(text, scope.consts).match(/\w+/g) ?? []);
}

/** An image may have no shell, or an entrypoint that takes the words as its arguments. */
function withoutShell(command: Command, env: Readonly<Record<string, string>>, attempt: Launching): Command {
  const words = plainWords(command.args.at(-1) ?? '', env) ?? [];
  const [program, ...args] = words;
  return program && !words.some((word) => argumentProblem(word, attempt)) ? { program, args } : command;
}
