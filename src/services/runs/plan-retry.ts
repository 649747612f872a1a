import { reachedLimit, spentLimit } from '../../run/budget.ts';
import type { AttemptResult } from '../../run/events.ts';
import { forecast } from '../../run/forecast.ts';
import { isInHandler } from '../../run/handlers.ts';
import type { StepNode } from '../../run/node.ts';
import { shortfallOfRun, whyPartial } from '../../run/outcome.ts';
import { isRetriedByCaller, retryFact } from '../../run/retry.ts';
import { itemFailure, joinShortfalls, within } from '../../run/shortfall.ts';
import type { Spend } from '../../run/spend.ts';
import { DIRECTOR, type Halt, type RunState } from '../../run/state.ts';
import { isFinished, isSuccess, type RunStatus, type StepStatus } from '../../run/status.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { openLineage } from '../../runtime/journal/find-run.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import { loopResult } from '../../runtime/steps/foreach.ts';
import type { RunRow } from '../../store/store.ts';
import { runLabel } from '../../workflow/full-name.ts';
import type { Budget } from '../../workflow/workflow.ts';
import { budgetOwner, needsOnlyProcess, type RetryOptions, stageRetries } from './retry.ts';
import { stageAgentRetries } from './retry-agents.ts';

export interface PlannedStep {
  readonly nodeId: string;
  readonly dagName: string;
  readonly dagRunId: string;
  /** How far below the root its run is. */
  readonly depth: number;
  readonly previousStatus: StepStatus;
  readonly isConditional: boolean;
  readonly asksPerson: boolean;
  readonly isHandler: boolean;
  /** The budget of its run will refuse it. */
  readonly isOverBudget: boolean;
}

export interface RunBudget {
  readonly dagName: string;
  readonly dagRunId: string;
  readonly limits: Budget;
  readonly spend?: Spend;
  readonly reached?: keyof Budget;
  /** The budget counts as spent only because some calls reported no usage, so the same amount may be granted again. */
  readonly isInDoubt: boolean;
}

export interface RetryPlan {
  readonly steps: PlannedStep[];
  /** Of the root run, if each step succeeds. Absent when a model chooses the steps. */
  readonly status?: RunStatus;
  readonly reason?: string;
  /** As it is before the retry. */
  readonly budget?: RunBudget;
}

/** A run, with a copy of the parts of its state that a retry resets. */
interface BeforeRetry {
  readonly journal: Journal;
  readonly refused: Halt['refused'];
  readonly nodes: ReadonlyMap<StepNode, Pick<StepNode, 'status' | 'generation' | 'pass'>>;
}

interface SimulatedRun {
  readonly state: RunState;
  readonly steps: PlannedStep[];
}

/**
 * Predicts what `retryRun` would do, or throws as it would. It stages the same events and simulates the run,
 * uncommitted.
 */
export async function planRetry(engine: Engine, row: RunRow, options: RetryOptions): Promise<RetryPlan> {
  const lineage = await openLineage(engine, row.key);
  const root = lineage.at(-1) ?? lineage[0];
  const [top, staged] = [remember(root), new Map(lineage.map((journal) => [journal.key, remember(journal)]))];
  const isRetried = !needsOnlyProcess(root, options);
  const budget = isRetried ? fundingOf(budgetOwner(lineage)) : undefined;
  if (isRetried) stageRetries(lineage, options);
  else await stageAgentRetries(engine, root, options);

  const { state, steps } = await play(engine, top, staged, 0);
  const isUpToModel = steps.some(({ nodeId, depth }) => nodeId === DIRECTOR && depth === 0) && isSuccess(state.status);
  return isUpToModel
    ? { steps, budget }
    : { steps, budget, status: state.status, reason: whyPartial(state) ?? state.error };
}

function remember(journal: Journal): BeforeRetry {
  const { nodes, halt } = journal.state;
  return { journal, refused: halt?.refused, nodes: new Map([...nodes.values()].map((node) => [node, { ...node }])) };
}

function fundingOf(journal?: Journal): RunBudget | undefined {
  const state = journal?.state;
  if (!state?.budget) return undefined;
  const { origin, budget: limits, ledger } = state;
  const reached = reachedLimit(state);
  const isInDoubt = reached !== undefined && !spentLimit(state);
  return { dagName: origin.name, dagRunId: origin.id, limits, spend: ledger.total, reached, isInDoubt };
}

async function play(
  engine: Engine,
  { journal: { state }, refused, nodes }: BeforeRetry,
  staged: ReadonlyMap<string, BeforeRetry>,
  depth: number,
): Promise<SimulatedRun> {
  if (isFinished(state.status)) return { state, steps: [] };
  const children = new Map<StepNode, SimulatedRun[]>();
  for (const [node, before] of nodes) {
    if (!callsSameChildren(node, before)) continue;
    const played: SimulatedRun[] = [];
    for (const { key } of before.pass.children.values()) {
      const child = staged.get(key) ?? (await reopenChild(engine, key));
      if (child) played.push(await play(engine, child, staged, depth + 1));
    }
    children.set(node, played);
  }

  const resultOf = (node: StepNode): AttemptResult => likelyResult(node, children.get(node) ?? []);
  const steps = forecast(state, { now: engine.clock.now(), resultOf, refused }).flatMap((node) => [
    {
      nodeId: node.id,
      dagName: state.origin.name,
      dagRunId: state.origin.id,
      depth,
      previousStatus: nodes.get(node)?.status ?? 'not_started',
      isConditional: node.step.preconditions.length > 0 && !node.bypassesPreconditions,
      asksPerson: node.step.body.kind === 'task' || node.step.approval !== undefined,
      isHandler: isInHandler(state, node),
      isOverBudget: state.halt?.refused?.node === node.id,
    },
    ...(children.get(node) ?? []).flatMap((child) => child.steps),
  ]);
  return { state, steps };
}

/** When a step before it runs again too, its params may change, and with them its children. */
function callsSameChildren(node: StepNode, before: Pick<StepNode, 'generation'>): boolean {
  const { body } = node.step;
  if (body.kind !== 'child' || body.mode !== 'run' || isSuccess(node.status)) return false;
  return node.generation === before.generation && node.dependencies.every(({ status }) => status !== 'not_started');
}

/** The child run as the retried step will find it. A child that succeeded adds nothing to the plan. */
async function reopenChild(engine: Engine, key: string): Promise<BeforeRetry | undefined> {
  const row = await engine.store.run(key);
  if (!row || row.status === 'succeeded') return undefined;
  const child = remember(await Journal.open(engine, row));
  if (isRetriedByCaller(child.journal.state)) child.journal.stage(retryFact());
  return child;
}

/** A step succeeds, unless the loop items or child runs that it keeps say otherwise. */
function likelyResult({ pass: { loop } }: StepNode, children: readonly SimulatedRun[]): AttemptResult {
  const success = { outcome: 'succeeded', exitCode: 0 } as const;
  const runs = children.map(({ state }) => state);
  const place = ({ origin }: RunState): string => `child run ${runLabel(origin)}`;
  const failed = runs.find(({ status }) => isFinished(status) && !isSuccess(status));
  if (failed) return { outcome: 'failed', exitCode: 1, error: `${place(failed)} ${failed.status}: ${failed.error}` };
  if (loop?.tally.waiting || runs.some(({ status }) => status === 'waiting')) return { ...success, outcome: 'waiting' };
  if (loop) {
    const items = loop.items
      .map(itemFailure)
      .map((error, index) => ({ index, error, status: error ? 'failed' : 'succeeded' }) as const);
    return { ...success, ...loopResult(loop, items) };
  }
  const partial = runs.filter(({ status }) => status === 'partially_succeeded');
  const shortfall = joinShortfalls(partial.map((run) => within(place(run), shortfallOfRun(run))));
  return partial.length > 0 ? { ...success, outcome: 'partially_succeeded', shortfall } : success;
}
