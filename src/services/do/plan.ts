import { existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { sandboxProblem } from '../../process/sandbox/availability.ts';
import { isInLessonsDir, LESSONS_DIR } from '../../run/lessons/lessons.ts';
import type { LoadedWorkflow } from '../../runtime/definition/definition.ts';
import { pinDefinition } from '../../runtime/definition/pin.ts';
import { readWorkflowText } from '../../runtime/definition/source.ts';
import type { Host } from '../../runtime/host/host.ts';
import { absolutePath } from '../../settings/home.ts';
import { Refusal } from '../../values/failure.ts';
import { allSteps } from '../../workflow/all-steps.ts';
import { type AgentKey, BUILT_IN_WORKFLOW, type DoOptions, withOptions } from '../../workflow/do/do-workflow.ts';
import { knownAgents } from '../../workflow/do/known-agents.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import { findCheckout } from '../../workspace/git/find-checkout.ts';
import { currentBranch, hasCommits, uncommittedPaths } from '../../workspace/git/users-checkout.ts';
import { checkAgent, type Found, findAgent, findProjectCommands } from './choose.ts';
import { type Choice, describeChoices } from './describe.ts';

export const OWN_WORKFLOW = '.reprise/workflows/do.yaml';

/** An option that has to be given, because it could not be worked out. */
export interface Doubt {
  readonly option: 'agent' | 'setup' | 'checks' | 'sandbox';
  readonly reason: string;
}

/** What `do` would run in a repository. It may be started only if it has no doubts. */
export interface DoPlan {
  readonly root: string;
  /** The directory that it was planned in. */
  readonly cwd: string;
  /** Those that were given, and those that were worked out. */
  readonly options: DoOptions;
  readonly text: string;
  readonly loaded: LoadedWorkflow;
  readonly choices: readonly Choice[];
  readonly doubts: readonly Doubt[];
  /** The user's edits, which the workspace will not have. */
  readonly uncommitted: readonly string[];
}

/** Plans a run in the repository that holds `directory`. It changes nothing, and runs none of the project's programs. */
export async function planDo(host: Host, directory: string, given: DoOptions): Promise<DoPlan> {
  const { root, cwd } = await repositoryAt(absolutePath(directory, host.variables, host.cwd));
  const file = ownWorkflowIn(root);
  const path = join(root, file ?? OWN_WORKFLOW);
  const pin = (text: string): LoadedWorkflow => pinDefinition(path, host, { text, defaultWorkingDir: root });
  const own = readWorkflowText(path);
  // It is loaded as written first, so that an error names the right line.
  const { workflow } = pin(own ?? BUILT_IN_WORKFLOW);
  if (!workflow.params.declared.some(({ name }) => name === 'task'))
    throw new Refusal('invalid', `${path} must take the task as a param: params: [{ name: task, required: true }]`);
  for (const name of [given.agent, given.critic, ...(given.bestOf ?? [])]) if (name) checkAgent(host, name, workflow);

  const branch = await currentBranch(root);
  if (!branch && own === undefined && given.land !== 'none')
    throw new Refusal(
      'invalid',
      `${root} has a detached HEAD, so there is no branch to land on; check one out, or set the landing to none`,
    );

  // The base config may turn the sandbox off for every workflow.
  const sandbox = workflow.sandbox === false ? false : given.sandbox;
  const { options, notes, doubts } =
    own === undefined ? await complete(host, root, cwd, { ...given, sandbox }) : asGiven(given);
  const keys = keysFor(host, pin(withOptions(own ?? BUILT_IN_WORKFLOW, options)).workflow);
  const text = withOptions(own ?? BUILT_IN_WORKFLOW, options, keys);
  const loaded = pin(text);
  return {
    root,
    cwd,
    options,
    text,
    loaded,
    choices: describeChoices({ file, options: { ...options, sandbox }, notes, keys, branch }),
    doubts: [...doubts, ...sandboxDoubts(loaded.workflow)],
    uncommitted: await editsLeftOut(root),
  };
}

/** The repository's own `do` workflow, from its root. */
export function ownWorkflowIn(root: string): string | undefined {
  return [OWN_WORKFLOW, OWN_WORKFLOW.replace(/yaml$/, 'yml')].find((each) => existsSync(join(root, each)));
}

/** An uncommitted workflow is used, and an uncommitted lesson is not. Git lists a new directory as one entry. */
async function editsLeftOut(root: string): Promise<string[]> {
  const hasLessons = existsSync(join(root, LESSONS_DIR));
  return (await uncommittedPaths(root))
    .map((path) => (path === '.reprise/' && hasLessons ? `${LESSONS_DIR}/` : path))
    .filter((path) => !path.startsWith('.reprise/') || isInLessonsDir(path));
}

/** Found out now, and not after the set-up. A run that is meant for a worker uses that machine's sandbox. */
function sandboxDoubts({ sandbox, workspace, workerSelector }: Workflow): Doubt[] {
  const reason = (sandbox ?? workspace) && !workerSelector && sandboxProblem({ remedy: '' });
  return reason ? [{ option: 'sandbox', reason }] : [];
}

export async function repositoryAt(directory: string): Promise<{ root: string; cwd: string }> {
  const isDirectory = statSync(directory, { throwIfNoEntry: false })?.isDirectory();
  if (!isDirectory) throw new Refusal('invalid', `${directory} is not a directory`);
  const { root } = (await findCheckout(directory, new AbortController().signal)) ?? {};
  if (!root) throw new Refusal('invalid', `${directory} is not part of a git repository`);
  if (!(await hasCommits(root))) throw new Refusal('invalid', `${root} has no commits yet; make a first one`);
  return { root, cwd: realpathSync(directory) };
}

interface Completed {
  readonly options: DoOptions;
  readonly notes: Partial<Record<Doubt['option'], string>>;
  readonly doubts: Doubt[];
}

function asGiven(options: DoOptions): Completed {
  return { options, notes: {}, doubts: [] };
}

/** Fills in what the built-in workflow needs and was not given. */
async function complete(host: Host, root: string, cwd: string, given: DoOptions): Promise<Completed> {
  const { notes, doubts } = asGiven(given);
  const take = <T>(option: Doubt['option'], found: Found<T>): T | undefined => {
    if ('unclear' in found) doubts.push({ option, reason: found.unclear });
    else notes[option] = found.note;
    return 'value' in found ? found.value : undefined;
  };
  const commands = await findProjectCommands(root, cwd);
  const options = {
    ...given,
    agent: given.agent ?? (given.bestOf ? undefined : take('agent', findAgent(host))),
    setup: given.setup ?? take('setup', commands.setup),
    checks: given.checks ?? take('checks', commands.checks),
  };
  return { options, notes, doubts };
}

/** A key reaches an agent only if the workflow sends it, and a user who has one in their shell expects it to. */
function keysFor({ variables }: Host, workflow: Workflow): AgentKey[] {
  const agents = allSteps(workflow).flatMap(({ body, checks }) => [
    body.kind === 'action' && body.isCodingAgent ? body.inputs.provider : undefined,
    ...(checks?.list.map((check) => (check.kind === 'critic' ? check.inputs.provider : undefined)) ?? []),
  ]);
  return [...new Set(agents.filter((agent) => typeof agent === 'string'))]
    .flatMap((each) => knownAgents.get(each)?.keyVariables?.map((name) => ({ name, agent: each })) ?? [])
    .filter(({ name }) => variables.get(name) && !workflow.secrets.some((secret) => secret.name === name));
}
