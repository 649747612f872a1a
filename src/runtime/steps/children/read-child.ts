import type { ChildResult } from '../../../actions/action.ts';
import { approvedTrees } from '../../../run/binding.ts';
import { checkedAmong, commandsOf } from '../../../run/checks.ts';
import type { Shortfall } from '../../../run/events.ts';
import { latestChildren, type StepNode } from '../../../run/node.ts';
import { endingOfChild, shortfallOfRun } from '../../../run/outcome.ts';
import { within } from '../../../run/shortfall.ts';
import type { RunState } from '../../../run/state.ts';
import { type UnavailableAgent, unavailableAgentIn } from '../../../run/unavailable-agent.ts';
import { checkedByChild, whyAnyUnfinished, withStepsInside } from '../../../run/unfinished-work.ts';
import { exportedOutputs, runVariables } from '../../../run/views/run-outputs.ts';
import { WORKSPACE } from '../../../run/workspace.ts';
import { Failure } from '../../../values/failure.ts';
import type { Json } from '../../../values/json.ts';
import { maskText, sealJson } from '../../../values/secrets.ts';
import { runLabel } from '../../../workflow/full-name.ts';
import { formatParams } from '../../../workflow/params/supplied.ts';
import type { OwnedRun } from '../../context/owned-run.ts';
import type { ChildCall, StepAttempt } from '../../context/step-attempt.ts';
import { knownDirs } from '../../context/working-dir.ts';
import { openEnvironment } from '../../environment/open-environment.ts';
import { Journal } from '../../journal/journal.ts';
import { noteChildSecrets } from '../evidence-secrets.ts';

export interface ChildOutcome extends ChildResult {
  readonly params: string;
  readonly shortfall?: Shortfall;
  readonly unavailableAgent?: UnavailableAgent;
}

export async function openChild({ engine, journal }: OwnedRun, id: string): Promise<Journal | undefined> {
  const row = await engine.store.findDescendant(journal.state.origin.root?.key ?? journal.key, id);
  return row && Journal.open(engine, row);
}

/** The children of these steps, to any depth, except those with a workspace of their own. Their secrets stay masked. */
export async function childrenInWorkspace(run: OwnedRun, nodes: Iterable<StepNode>): Promise<RunState[]> {
  const found: RunState[] = [];
  for (const { id } of withStepsInside(nodes).flatMap(latestChildren)) {
    const state = (await openChild(run, id))?.state;
    if (state && !state.workspace) found.push(state, ...(await childrenInWorkspace(run, state.steps.nodes.values())));
  }
  return found;
}

/** Reads what a child that is at rest has produced, and notes in the attempt where it has worked. */
export function readChild(attempt: StepAttempt, call: ChildCall, id: string): Promise<ChildOutcome> {
  const { run, driver } = attempt.work;
  const rested = run.restedChildren.get(id);
  run.restedChildren.delete(id);
  return driver.withStoreRetry(async () => {
    const child = rested ?? (await openChild(run, id));
    if (!child) throw new Failure(`child run ${id} has been deleted`);
    if (child.secrets.size === 0 && child.epoch === undefined)
      await openEnvironment(run.engine, child, run.environment);
    noteChildSecrets(run, child.secrets);
    await noteFiles(attempt, call, child);
    noteWorkInWorkspace(attempt, child);
    return outcomeOf(child, run);
  });
}

/** Records where the child has worked, for a review's evidence and for placing later children. */
async function noteFiles(attempt: StepAttempt, call: ChildCall, { state }: Journal): Promise<void> {
  for (const node of state.inheritance ? [] : state.steps.nodes.values())
    for (const dir of node.agentDirs ?? []) if (dir !== WORKSPACE || !state.workspace) attempt.agentDirs.add(dir);
  for (const dir of state.inheritance ? [] : knownDirs(state)) attempt.workingDirs.add(dir);
  const { endedAt: at = 0, origin } = state;
  for (const tree of approvedTrees(state)) {
    if (at < (attempt.approvedTrees.get(tree.checkout)?.at ?? 0)) continue;
    const filesystem = tree.filesystem ?? state.filesystem;
    attempt.approvedTrees.set(tree.checkout, { tree: { ...tree, filesystem, child: origin.id }, at });
  }
  if (!attempt.work.run.engine.cluster) return;
  for (const { pass } of state.nodes.values()) attempt.foundDrift ??= pass.result?.remoteDrift;
  attempt.sharedTrees.push(...(state.sharedTrees?.values() ?? []));
  await attempt.work.run.engine.cluster.noteChild(attempt, call, state);
}

function noteWorkInWorkspace(attempt: StepAttempt, { state, secrets }: Journal): void {
  const sharesWorkspace = attempt.agentDirs.has(WORKSPACE) && !state.workspace;
  if (!sharesWorkspace) return;
  const nodes = withStepsInside(state.steps.nodes.values());
  if (checkedAmong(nodes).some(({ step }) => commandsOf(step).length > 0) || checkedByChild(nodes))
    attempt.hasChildChecks = true;
  const reason = whyAnyUnfinished(state.steps.nodes.values());
  if (reason) attempt.unfinishedWork ??= maskText(`in ${state.origin.name}, ${reason}`, secrets);
}

function outcomeOf({ state, secrets }: Journal, parent: OwnedRun): ChildOutcome {
  // The parent could not mask a secret that only the child knows, so it never gets one.
  const known = new Set(parent.journal.secrets.values());
  const own = new Map([...secrets].filter(([, value]) => !known.has(value)));
  const shown = <T extends Json>(value: T): T => sealJson(value, own).value as T;
  const { name, id, params } = state.origin;
  const { status, error } = endingOfChild(state);
  const shortfall = within(`child run ${runLabel({ name, id })}`, shortfallOfRun(state));
  return {
    name,
    id,
    status,
    params: shown(formatParams(params)),
    error: error && shown(error),
    shortfall: shortfall && { ...shortfall, reason: shown(shortfall.reason) },
    variables: shown(runVariables(state)),
    outputs: shown(exportedOutputs(state)),
    unavailableAgent: unavailableAgentIn([state.steps]),
  };
}
