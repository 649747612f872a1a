import { BudgetReached, type Meter } from '../../actions/meter.ts';
import type { ModelMeter } from '../../models/request.ts';
import type { AgentReport } from '../../process/readers/reader.ts';
import {
  type BudgetAccount,
  describeReached,
  inheritedAccount,
  reachedLimit,
  spentLimit,
  usdLeft,
} from '../../run/budget.ts';
import type { EventOf } from '../../run/events.ts';
import { withEnclosing } from '../../run/node.ts';
import { reportedSince, spendOf } from '../../run/spend.ts';
import type { RunState } from '../../run/state.ts';
import { ExitFailure, Failure } from '../../values/failure.ts';
import type { UsageSource } from '../../workflow/action-spec.ts';
import { unboundedProblem } from '../../workflow/root/budget.ts';
import type { OwnedRun } from '../context/owned-run.ts';
import type { Work } from '../context/work.ts';
import type { Driver } from '../driver/driver.ts';

type Entry = Omit<EventOf<'usage.recorded'>, 'type' | 'operation' | 'at'>;

/** Brings a parent's ledger up to date with a child's. It passes totals, so that doing it twice counts nothing twice. */
export async function reportSpend({ ledger, origin }: RunState, parent: OwnedRun, driver: Driver): Promise<void> {
  const { total, denials } = ledger;
  const known = parent.journal.state.ledger.children.get(origin.key);
  if (!origin.parent || !total || total.calls === known?.total.calls) return;
  const news = denials.length > (known?.denials ?? 0) && { denials: [...denials] };
  await driver.record([{ type: 'child.spent', node: origin.parent.node, child: origin.key, total, ...news }]);
}

/**
 * An adopted attempt that has been cancelled may end before it comes to its launches, but its agents have spent all the
 * same. Which fallback each was is unknown, so all count as the step's provider.
 */
export async function meterUnreplayedAgent(work: Work): Promise<void> {
  const { kind, node, wasElsewhere } = work.operation;
  const body = node?.step.body;
  if (kind !== 'attempt' || body?.kind !== 'action' || !body.isCodingAgent) return;
  const meter = new WorkMeter(work);
  for (let result = await work.adoptLaunch(); result; result = await work.adoptLaunch()) {
    if (result.ending !== 'not-started') await meter.recordAgent(String(body.inputs.provider), result.agent);
    // Nothing says how many launches another machine made.
    if (wasElsewhere) return;
  }
}

export class WorkMeter implements Meter {
  private recorded: Promise<unknown> = Promise.resolve();

  constructor(private readonly work: Work) {}

  readonly models: ModelMeter = {
    admit: async (source): Promise<void> => {
      this.refuseUnbounded({ name: source, reports: 'tokens' });
      await this.haltAt(reachedLimit);
    },
    // Not awaited, so that it shares a commit with whatever the reply leads to.
    record: (source, used): void => void this.record({ source, spend: spendOf(used) }),
  };

  async admitAgent(agent: UsageSource): Promise<number | undefined> {
    this.refuseUnbounded(agent);
    // A launch from before a crash was admitted then, and has to be adopted whatever has been spent since.
    if (await this.work.hasLaunched(this.work.launches + 1)) return undefined;
    await this.haltAt(reachedLimit);
    // Otherwise an agent that never started would be recorded as one whose usage is unknown.
    if (this.work.signal.aborted) throw new ExitFailure('stopped', 124);
    return this.usdLeft();
  }

  async recordAgent(source: string, report: AgentReport | undefined): Promise<void> {
    const { launches: launch, state, operation } = this.work;
    if (launch <= (state.operations.get(operation.number)?.meteredLaunches ?? 0)) return;
    const { conversation, used, runningTotal, denials = [] } = report ?? {};
    const earlier = state.ledger.runningTotals.get(conversation ?? '');
    const grown = runningTotal && reportedSince(runningTotal, earlier);
    const spend = spendOf({ ...used, tokens: used?.tokens ?? grown?.tokens, usd: used?.usd ?? grown?.usd });
    await this.record({ source, launch, spend, conversation, runningTotal, ...(denials.length > 0 && { denials }) });
  }

  check(): Promise<void> {
    return this.haltAt(spentLimit);
  }

  private async haltAt(limitOf: typeof reachedLimit): Promise<void> {
    if (!this.hasBudget()) return;
    const chain = this.chain();
    await this.recorded;
    await this.reportUpwards();
    // Report the outermost budget that is reached, because raising an inner one alone would not help.
    const above = this.accountAbove();
    const limitAbove = above && limitOf(above);
    const index = limitAbove ? chain.length - 1 : chain.findLastIndex(({ state }) => limitOf(state));
    const owner = chain[index];
    const limit = owner && (limitAbove ?? limitOf(owner.state));
    if (!limit) return;
    const error = limitAbove
      ? `budget reached at step "${owner.node.id}": a run above this one has reached its ${limit} budget. ` +
        `To carry on, retry that run with --budget ${limit}=N`
      : describeReached(owner.state, limit, owner.node.id);
    await Promise.all(
      chain.slice(0, index + 1).map(({ state, node, driver }) => {
        // A handler only fails: the run's own work is over, or waits for a person whose answer must not be lost.
        if (state.halt || withEnclosing(node).at(-1)?.graph === state.handlers) return undefined;
        return driver.record([{ type: 'run.over-budget', node: node.id, error }]);
      }),
    );
    throw new BudgetReached(error);
  }

  private record(entry: Entry): Promise<unknown> {
    const { driver, operation } = this.work;
    const fact = { type: 'usage.recorded', operation: operation.number, ...entry } as const;
    this.recorded = driver.record([fact]).then(() => this.reportUpwards());
    return this.recorded;
  }

  private async reportUpwards(): Promise<void> {
    for (const { run, state } of this.chain())
      if (run.caller) await reportSpend(state, run.caller.run, run.caller.driver);
  }

  private refuseUnbounded(source: UsageSource): void {
    if (!this.hasBudget()) return;
    const problem = unboundedProblem(source, this.usdLeft() === undefined ? 'tokens' : 'usd');
    if (problem) throw new Failure(problem);
  }

  private hasBudget(): boolean {
    return this.accountAbove() !== undefined || this.chain().some(({ state }) => state.budget);
  }

  private usdLeft(): number | undefined {
    return usdLeft([this.accountAbove() ?? [], this.chain().map(({ state }) => state)].flat());
  }

  /** What the runs above have left, when they are on another machine. */
  private accountAbove(): BudgetAccount | undefined {
    const state = this.chain().at(-1)?.state;
    return state && inheritedAccount(state);
  }

  /** This operation, then the one that called its run, and so on up to the root. */
  private chain(): Work[] {
    const chain: Work[] = [];
    for (let work: Work | undefined = this.work; work; work = work.run.caller?.work) chain.push(work);
    return chain;
  }
}
