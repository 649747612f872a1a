import type { MappingNode, Node } from 'js-yaml';
import { Refusal } from '../../values/failure.ts';
import { knownAgents } from './known-agents.ts';
import { editYaml, listAt, mappingAt, nodeAt, nodeOf, setValue, textOf } from './yaml-tree.ts';

export const LANDINGS = ['merge', 'push', 'pull_request', 'none'] as const;

/** What can be chosen for one run of `do`. Whatever is absent stays as the workflow has it. */
export interface DoOptions {
  readonly agent?: string;
  /** Agents that each try the task, in place of `agent`. */
  readonly bestOf?: readonly string[];
  /** Empty for none. */
  readonly setup?: string;
  readonly checks?: readonly string[];
  readonly critic?: string;
  readonly land?: (typeof LANDINGS)[number];
  readonly sandbox?: boolean;
  /** A person is there, and can be asked about a check that fails before any change. */
  readonly isAttended?: true;
}

/** The task is a param, because inserted text is never scanned for references or parsed by a shell. */
export const BUILT_IN_WORKFLOW = `type: chain
workspace: true
params: [{ name: task, required: true }]
steps:
  - id: write
    action: harness.run
    with: { provider: claude, prompt: "\${params.task}" }
    checks: []
    when_stuck: ask
  - id: review
    action: human.task
    with: { prompt: Land it?, push_back: { rewind_to: write } }
  - id: land
    action: git.land
`;

const CRITIC_PROMPT = 'Find what must change before this is merged.';

/** The keys of an agent's `with` that are not flags of its CLI. */
const PORTABLE_KEYS = ['provider', 'prompt', 'stdin', 'fallback'];

/** A variable of the host that holds an agent's key. */
export interface AgentKey {
  readonly name: string;
  readonly agent: string;
}

/** Writes the options into a workflow: the built-in one, or a repository's own. */
export function withOptions(text: string, options: DoOptions, keys: readonly AgentKey[] = []): string {
  if (keys.length === 0 && Object.values(options).every((value) => value === undefined)) return text;
  const { agent, setup, checks, critic, land, sandbox } = options;
  return editYaml(text, (root) => {
    if (setup !== undefined) setSetup(root, setup);
    if (options.bestOf) setCandidates(onlyStep(root, 'harness.run', 'candidates'), options.bestOf, agent);
    else if (agent) setAgent(onlyStep(root, 'harness.run', 'agent'), agent);
    if (checks || critic) setChecks(onlyStep(root, 'harness.run', critic ? 'critic' : 'checks'), options);
    if (options.isAttended) askAboutBaseline(root);
    if (land) setLanding(root, land);
    if (sandbox === false) leaveSandbox(root);
    for (const key of keys) declareSecret(root, key);
  });
}

function stepsWith(root: MappingNode, action: string): MappingNode[] {
  const steps = nodeAt(root, 'steps');
  const mappings = (steps?.kind === 'sequence' ? steps.items : []).filter((step) => step.kind === 'mapping');
  return mappings.filter((step) => textOf(nodeAt(step, 'action')) === action);
}

function onlyStep(root: MappingNode, action: string, option: string): MappingNode {
  const steps = stepsWith(root, action);
  if (steps[0] && steps.length === 1) return steps[0];
  const reason = `the repository's do.yaml has ${steps.length} ${action} steps, and not one`;
  throw new Refusal('invalid', `the ${option} cannot be chosen here, because ${reason}; edit that file`);
}

function setSetup(root: MappingNode, setup: string): void {
  if (!setup && nodeAt(root, 'workspace')?.kind !== 'mapping') return;
  setValue(mappingAt(root, 'workspace'), 'setup', setup || undefined);
}

function providerOf(root: MappingNode | undefined, step: MappingNode): string | undefined {
  return textOf(nodeAt(nodeAt(step, 'with'), 'provider') ?? nodeAt(nodeAt(root, 'harness'), 'provider'));
}

function setCandidates(step: MappingNode, agents: readonly string[], agent?: string): void {
  if (agent) throw new Refusal('invalid', 'give one agent or several to choose the best of, but not both');
  if (agents.length < 2) throw new Refusal('invalid', 'the best of needs two agents or more, such as claude,codex');
  for (const each of agents) setAgent(step, each);
  setValue(mappingAt(step, 'with'), 'provider', undefined);
  listAt(step, 'best_of').items = agents.map((provider) => nodeOf({ provider }));
}

function setAgent(step: MappingNode, agent: string): void {
  setValue(step, 'best_of', undefined);
  if (providerOf(undefined, step) === agent) return;
  const config = mappingAt(step, 'with');
  config.items = config.items.filter(({ key }) => PORTABLE_KEYS.includes(textOf(key) ?? ''));
  setValue(config, 'provider', agent);
}

/** The critic comes last, so that it is paid to read only what passes. */
function setChecks(step: MappingNode, { checks, critic }: DoOptions): void {
  const list = listAt(step, 'checks');
  const isCritic = (check: Node): boolean => nodeAt(check, 'critic') !== undefined;
  list.items = [
    ...(checks ? checks.map(nodeOf) : list.items.filter((check) => !isCritic(check))),
    ...(critic ? [nodeOf({ critic: { provider: critic, prompt: CRITIC_PROMPT } })] : list.items.filter(isCritic)),
  ];
}

function askAboutBaseline(root: MappingNode): void {
  // Only a step that may ask when it is stuck is known to stand where a person can be asked.
  const asking = stepsWith(root, 'harness.run').filter((step) => textOf(nodeAt(step, 'when_stuck')) === 'ask');
  for (const step of asking)
    if (!['baseline', 'approval', 'best_of'].some((key) => nodeAt(step, key))) setValue(step, 'baseline', 'ask');
}

function setLanding(root: MappingNode, land: NonNullable<DoOptions['land']>): void {
  if (land === 'none') {
    const landings: Node[] = stepsWith(root, 'git.land');
    const steps = listAt(root, 'steps');
    steps.items = steps.items.filter((step) => !landings.includes(step));
    for (const task of stepsWith(root, 'human.task').map((step) => mappingAt(step, 'with')))
      if (textOf(nodeAt(task, 'prompt')) === 'Land it?') setValue(task, 'prompt', 'Keep it on its branch?');
  } else {
    setValue(mappingAt(onlyStep(root, 'git.land', 'landing'), 'with'), 'via', land);
  }
}

/** Without a sandbox an agent gets the least permission that lets it work, unless the workflow sets that flag. */
function leaveSandbox(root: MappingNode): void {
  setValue(root, 'sandbox', false);
  for (const step of stepsWith(root, 'harness.run')) {
    setValue(step, 'sandbox', undefined);
    const shared = [nodeAt(step, 'with'), nodeAt(root, 'harness')];
    const candidates = nodeAt(step, 'best_of');
    for (const config of candidates?.kind === 'sequence' ? candidates.items : [mappingAt(step, 'with')]) {
      const provider = textOf(nodeAt(config, 'provider')) ?? providerOf(root, step) ?? '';
      for (const [key, value] of Object.entries(knownAgents.get(provider)?.editsOnly ?? {})) {
        const spellings = [key, key.replaceAll('_', '-')];
        const isSet = [config, ...shared].some((each) => spellings.some((name) => nodeAt(each, name)));
        if (!isSet && config.kind === 'mapping') setValue(config, key, value);
      }
    }
  }
}

function declareSecret(root: MappingNode, { name, agent }: AgentKey): void {
  const { items } = listAt(root, 'secrets');
  if (!items.some((secret) => textOf(nodeAt(secret, 'name')) === name))
    items.push(nodeOf({ name, provider: 'env', key: name, agent }));
}
