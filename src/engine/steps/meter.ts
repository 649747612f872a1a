import { BudgetReached, type Meter } from '../../actions/meter.ts';
import type { ModelMeter } from '../../models/request.ts';
import type { AgentReport } from '../../process/readers/reader.ts';
import { describeReached, type Funds, inheritedFunds, reachedLimit, spentLimit, usdLeft } from '../../run/budget.ts';
import type { EventOf } from '../../run/events.ts';
import { withEnclosing } from '../../run/node.ts';
import { reportedSince, spendOf } from '../../run/spend.ts';
import { ExitFailure, Failure } from '../../values/failure.ts';
import type { Spender } from '../../workflow/action-spec.ts';
import { unboundedProblem } from '../../workflow/root/budget.ts';
import { reportToCaller } from './children/report-spend.ts';
import type { Work } from './work.ts';

type Entry = Omit<EventOf<'usage.recorded'>, 'type' | 'operation' | 'at'>;

export class WorkMeter implements Meter {
  private recorded: Promise<unknown> = Promise.resolve();

  constructor(private readonly work: Work) {}

  readonly models: ModelMeter = {
    admit: async (source): Promise<void> => {
      this.refuseUnbounded({ name: source, reports: 'tokens' });
      await this.haltAt(reachedLimit);
    },
    // Not waited for, so that it shares a commit with whatever the reply leads to.
    record: (source, used): void => void this.record({ source, spend: spendOf(used) }),
  };

  async admitAgent(agent: Spender): Promise<number | undefined> {
    this.refuseUnbounded(agent);
    // A launch from before a crash was admitted then, and has to be adopted whatever has been spent since.
    if (await this.work.hasLaunched(this.work.launches + 1)) return undefined;
    await this.haltAt(reachedLimit);
    // Or an agent that never started would be recorded as one whose usage is unknown.
    if (this.work.signal.aborted) throw new ExitFailure('stopped', 124);
    return this.usdLeft();
  }

  async recordAgent(source: string, report: AgentReport | undefined): Promise<void> {
    const { launches: launch, state, operation } = this.work;
    if (launch <= (state.operations.get(operation.number)?.meteredLaunches ?? 0)) return;
    const { conversation, used, runningTotal, denials = [] } = report ?? {};
    const earlier = state.ledger.runningTotals.get(conversation ?? '');
    const spend = spendOf(used ?? (runningTotal ? reportedSince(runningTotal, earlier) : {}));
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
    // The outermost, because raising an inner one alone would not help.
    const above = this.fundsAbove();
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
    for (const { run, state } of this.chain()) if (run.caller?.work) await reportToCaller(state, run.caller.work);
  }

  private refuseUnbounded(spender: Spender): void {
    if (!this.hasBudget()) return;
    const problem = unboundedProblem(spender, this.usdLeft() === undefined ? 'tokens' : 'usd');
    if (problem) throw new Failure(problem);
  }

  private hasBudget(): boolean {
    return this.fundsAbove() !== undefined || this.chain().some(({ state }) => state.budget);
  }

  private usdLeft(): number | undefined {
    return usdLeft([this.fundsAbove() ?? [], this.chain().map(({ state }) => state)].flat());
  }

  /** What the runs above have left, when they are on another machine. */
  private fundsAbove(): Funds | undefined {
    const state = this.chain().at(-1)?.state;
    return state && inheritedFunds(state);
  }

  /** This operation, then the one that called its run, and so on up to the root. */
  private chain(): Work[] {
    const chain: Work[] = [];
    for (let work: Work | undefined = this.work; work; work = work.run.caller?.work) chain.push(work);
    return chain;
  }
}
