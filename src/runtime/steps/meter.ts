import type { Meter, MeteredAgent } from '../../actions/meter.ts';
import type { ModelMeter } from '../../models/request.ts';
import type { LaunchResult } from '../../process/launch.ts';
import type { LimitPlan, MeterPlan } from '../../process/metering.ts';
import { PriceList } from '../../process/price-list.ts';
import type { AgentReport } from '../../process/readers/reader.ts';
import type { ReaderConfig } from '../../process/readers/table.ts';
import { allowanceOf } from '../../run/allowance.ts';
import { reachedLimit, spentLimit } from '../../run/budget.ts';
import type { EventOf } from '../../run/events.ts';
import { describeUnpriced, modelOfSource } from '../../run/price.ts';
import { asExcused, type Reported, reportedSince, spendOf } from '../../run/spend.ts';
import type { RunState } from '../../run/state.ts';
import { ExitFailure, Failure } from '../../values/failure.ts';
import type { OwnedRun } from '../context/owned-run.ts';
import type { Work } from '../context/work.ts';
import type { Driver } from '../driver/driver.ts';
import { launchEntry } from '../journal/spending-entries.ts';
import { haltIfReached } from './budget/halt.ts';
import { callChain, limitsUsd, type RunBalance, readBalances, withStartingAgents } from './budget/limits.ts';
import { LiveLaunch } from './budget/live-launch.ts';
import { refuseUnbounded } from './budget/unbounded.ts';

/** A smaller number would be written with an exponent. */
const SMALLEST_CAP = 0.000001;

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
    if (result.ending !== 'not-started') await meter.recordAgent(String(body.inputs.provider), result);
    // Nothing says how many launches another machine made.
    if (wasElsewhere) return;
  }
}

export class WorkMeter implements Meter {
  private recorded: Promise<unknown> = Promise.resolve();
  private readonly prices: PriceList;
  /** The coding agent that was admitted last. */
  private admitted?: { readonly agent: MeteredAgent; readonly limit?: Pick<LimitPlan, 'allowance' | 'capUsd'> };

  /** When the latest call began. Unknown for an agent that an earlier engine launched. */
  private start?: number;

  constructor(private readonly work: Work) {
    this.prices = new PriceList(work.run.engine.host.settings.prices);
  }

  readonly models: ModelMeter = {
    admit: async (source): Promise<void> => {
      const model = modelOfSource(source);
      await this.prices.load(model);
      const balances = await this.balances();
      if (limitsUsd(balances) && !this.prices.knows(model)) throw new Failure(describeUnpriced(source));
      await haltIfReached(this.work, balances, reachedLimit);
      this.start = this.work.driver.now();
    },
    // Not awaited, so that it shares a commit with whatever the reply leads to.
    record: (source, used): void => {
      const usd = used.tokens && this.prices.ofReply(modelOfSource(source), used.tokens);
      void this.record({ source, spend: spendOf(withEstimate(used, usd)) });
    },
  };

  async admitAgent(agent: MeteredAgent): Promise<number | undefined> {
    const { work } = this;
    // A launch from before a crash was admitted then, and has to be adopted whatever has been spent since.
    const isAdopted = await work.hasLaunched(work.launches + 1);
    const balances = await this.balances();
    if (!isAdopted) {
      await refuseUnbounded(work, agent, balances, this.prices);
      await haltIfReached(work, balances, reachedLimit);
      // Otherwise an agent that never started would be recorded as one whose usage is unknown.
      if (work.signal.aborted) throw new ExitFailure('stopped', 124);
    }
    this.start = isAdopted ? undefined : work.driver.now();
    const allowance = allowanceOf(withStartingAgents(balances, work));
    const usd = (agent.cap === 'share' ? allowance.share : allowance.most).usd;
    const capUsd = usd === undefined ? undefined : Math.max(usd, SMALLEST_CAP);
    this.admitted = { agent, limit: balances.length > 0 ? { allowance, capUsd: agent.cap && capUsd } : undefined };
    return capUsd;
  }

  /** Makes a launch. If it is the admitted agent's, its replies are counted as they come. */
  launch(reading: ReaderConfig | undefined, start: (plan?: MeterPlan) => Promise<LaunchResult>): Promise<LaunchResult> {
    if (!this.admitted || !reading || reading.keepsEvents) return start();
    const { agent, limit } = this.admitted;
    const { prices } = this.work.run.engine.host.settings;
    const plan = { prices, model: agent.model, reportsCost: agent.reports === 'cost' };
    if (!limit) return start(plan);
    const live = new LiveLaunch(this.work, agent.provider);
    return live.follow(start({ ...plan, limit: { ...limit, ...live.files } }));
  }

  async recordAgent(source: string, result: LaunchResult): Promise<void> {
    const { agent: report, exitCode, wasInterruptedToTell } = result;
    const { launches: launch, state, operation } = this.work;
    if (launch <= (state.operations.get(operation.number)?.meteredLaunches ?? 0)) return;
    const { conversation, runningTotal, denials = [] } = report ?? {};
    const figures = report ? await this.figuresIn(report) : await this.lastKnownFigures();
    await this.record({
      source,
      launch,
      ...figures,
      ...((report?.unavailable || wasInterruptedToTell) && { spend: asExcused(figures.spend) }),
      conversation,
      runningTotal,
      ...(denials.length > 0 && { denials }),
      timing: {
        tools: report?.tools,
        hasFailed: !wasInterruptedToTell && (exitCode !== 0 || Boolean(report?.failure)),
      },
    });
  }

  async check(): Promise<void> {
    await haltIfReached(this.work, await this.balances(), spentLimit);
  }

  private async figuresIn(report: AgentReport): Promise<Pick<Entry, 'spend' | 'model'>> {
    const { conversation = '', used, runningTotal, model = this.admitted?.agent.model } = report;
    const grown = runningTotal && reportedSince(runningTotal, this.work.state.ledger.runningTotals.get(conversation));
    const own = { ...used, tokens: used?.tokens ?? grown?.tokens, usd: used?.usd ?? grown?.usd };
    if (own.usd !== undefined || !own.tokens || !model) return { model, spend: spendOf(own) };
    await this.prices.load({ name: model });
    return { model, spend: spendOf(withEstimate(own, this.prices.ofSum({ name: model }, own.tokens))) };
  }

  /** For an agent that was lost with its keeper or its machine. */
  private async lastKnownFigures(): Promise<Pick<Entry, 'spend' | 'model'>> {
    const { run, driver, operation, launches } = this.work;
    const entry = launchEntry(operation.number, launches);
    const noted = await driver.withStoreRetry(() => run.engine.store.spending.lastNoted(run.journal.key, entry));
    if (!noted) return { model: this.admitted?.agent.model, spend: spendOf({}) };
    return {
      model: noted.model,
      spend: { ...noted.spend, uncounted: 1, unpriced: 1, cutShort: noted.spend.estimated },
    };
  }

  private async balances(): Promise<RunBalance[]> {
    const { work } = this;
    const mayBeLimited = work.state.budget || work.state.origin.parent || work.run.engine.host.settings.usdPerDay;
    if (!mayBeLimited) return [];
    await this.recorded;
    return work.driver.withStoreRetry(() => readBalances(work));
  }

  private record(entry: Entry): Promise<unknown> {
    const { driver, operation, state } = this.work;
    const timing = state.trace?.isSampled ? { ...entry.timing, start: this.start } : undefined;
    const fact = { type: 'usage.recorded', operation: operation.number, ...entry, timing } as const;
    this.recorded = driver.record([fact]).then(() => this.reportUpwards());
    return this.recorded;
  }

  private async reportUpwards(): Promise<void> {
    for (const { run, state } of callChain(this.work))
      if (run.caller) await reportSpend(state, run.caller.run, run.caller.driver);
  }
}

function withEstimate(used: Reported, usd: number | undefined): Reported {
  return usd === undefined ? used : { ...used, usd, isEstimate: usd > 0 };
}
