import type { AgentKey, DoOptions } from '../../workflow/do/do-workflow.ts';
import { knownAgents } from '../../workflow/do/known-agents.ts';

/** One line of what `do` tells its user before it starts. */
export interface Choice {
  readonly label: string;
  readonly value: string;
  readonly note?: string;
}

interface Chosen {
  /** The repository's own workflow. Of that, only what the options change is described, and a sandbox that is off. */
  readonly file?: string;
  readonly options: DoOptions;
  readonly notes: Partial<Record<keyof DoOptions, string>>;
  readonly keys: readonly AgentKey[];
  readonly branch?: string;
}

export function describeChoices({ file, options, notes, keys, branch = 'the base' }: Chosen): Choice[] {
  const {
    agent,
    setup,
    checks,
    critic,
    land = file ? undefined : 'merge',
    sandbox = file ? undefined : true,
  } = options;
  const landings = {
    merge: `one commit on ${branch}, once you approve`,
    push: `one commit pushed to the remote's ${branch}, once you approve`,
    pull_request: `a pull request into ${branch}, once you approve`,
    none: "none: the work stays on the run's own branch",
  };
  const lines: [label: string, value?: string, note?: string][] = [
    ['Workflow', file],
    ['Agent', agent, notes.agent],
    ['Best of', options.bestOf?.join(', ')],
    ['Set-up', setup === '' ? 'none' : setup, notes.setup],
    ['Checks', checks && (checks.join(', then ') || 'none'), notes.checks],
    ['Critic', critic],
    ['Key', keys.map(({ name, agent }) => `${name} for ${agent}`).join(', '), 'from the environment'],
    sandbox === false ? ['Sandbox', 'off', reachOf(agent)] : ['Sandbox', sandbox && 'on'],
    ['Landing', land && landings[land]],
  ];
  return lines.flatMap(([label, value, note]) => (value ? { label, value, note } : []));
}

function reachOf(agent: string | undefined): string | undefined {
  if (!agent) return undefined;
  return knownAgents.get(agent)?.editsOnly
    ? `${agent} may only edit files and run the checks, which run as you`
    : `${agent} can do whatever its own settings allow`;
}
