import { hasUsedUp } from '../../run/allowance.ts';
import { describeUnpriced } from '../../run/price.ts';
import { every, systemClock } from '../clock.ts';
import { diskFiles } from '../files.ts';
import { type DatedAllowance, type LimitPlan, METER_POLL_MS, type MeterPlan, type UsageSoFar } from '../metering.ts';
import { PriceList } from '../price-list.ts';
import type { Order } from '../protocol.ts';
import { type AgentReport, type ModelReply, UNFINISHED, type UsageListener } from '../readers/reader.ts';
import { CodexUsage } from './codex-usage.ts';
import { ReplyTally } from './reply-tally.ts';

/** With no word from an engine for this long, nobody knows what the other agents spend, so each keeps to its share. */
const STALE_MS = 5000;

/** Counts a coding agent's replies as they come, and has it stopped when it goes on past what its budget allows. */
export class UsageWatch implements UsageListener {
  private readonly prices: PriceList;
  private readonly tally: ReplyTally;
  private readonly startedAt = systemClock.now();
  private readonly steadyStart = systemClock.steady();
  private codex?: CodexUsage;
  private soFar?: UsageSoFar;
  /** The latest reply is not its last. An agent that crosses the limit with its answer is left to give it. */
  private isGoingOn = false;
  private stopReason?: string;
  private stopPolling?: () => void;

  constructor(
    private readonly order: Pick<Order, 'env' | 'events' | 'policy'>,
    private readonly plan: MeterPlan,
    private readonly stop: () => void,
  ) {
    this.prices = new PriceList(plan.prices);
    this.tally = new ReplyTally(plan, this.prices);
  }

  /** Call before the agent starts. */
  async start(): Promise<void> {
    if (!this.plan.limit) return;
    await this.prices.load();
    this.stopPolling = every(systemClock, METER_POLL_MS, () => {
      this.readCodex();
      this.enforce();
    });
  }

  opened(conversation: string): void {
    if (this.order.events?.reader === 'codex') this.codex = new CodexUsage(this.order, conversation, this.startedAt);
  }

  replied(reply: ModelReply): void {
    const isNew = !this.tally.has(reply.id);
    if (isNew && this.tally.size > 0) this.goesOn();
    if (isNew) this.isGoingOn = false;
    this.tally.add(reply);
    this.publish();
    this.enforce();
  }

  calledTool(): void {
    if (this.stopPolling) this.readCodex();
    this.goesOn();
  }

  /** Call once the agent has ended. */
  end(): void {
    this.stopPolling?.();
    this.stopPolling = undefined;
  }

  /** The agent's report, with the replies' figures where it has no whole ones of its own. */
  async complete(report: AgentReport | undefined, wasStopped: boolean): Promise<AgentReport | undefined> {
    if (!report) return undefined;
    this.readCodex();
    const model = this.tally.model ?? this.codex?.model ?? report.model;
    const named = { ...report, model, failure: this.stopReason ?? report.failure };
    const hasOwn = report.used !== undefined || report.runningTotal !== undefined;
    const isCutShort = hasOwn ? report.used?.isPartial === true : wasStopped || report.failure === UNFINISHED;
    // A budget allows few calls of unknown cost, and one that met a usage limit before any work is known to be free.
    const wasFree = this.plan.limit && report.unavailable && !hasOwn && !this.isGoingOn;
    // Codex's own total is the conversation's, and so would count a turn that was cut short again.
    const isBetter = this.tally.size > 0 && (!hasOwn || isCutShort || this.codex);
    if (!isBetter && !wasFree) return named;
    if (this.tally.size > 0) await this.prices.load();
    const { used } = this.tally.total();
    const usd = (report.used?.usd ?? 0) > (used.usd ?? 0) ? report.used?.usd : used.usd;
    return { ...named, used: { ...used, usd, ...(isCutShort && { isPartial: true }) } };
  }

  private readCodex(): void {
    for (const reply of this.codex?.read() ?? []) this.replied(reply);
  }

  private goesOn(): void {
    this.isGoingOn = true;
    this.enforce();
  }

  private publish(): void {
    if (!this.plan.limit || !this.stopPolling) return;
    this.soFar = this.tally.total();
    try {
      diskFiles.replace(this.plan.limit.usedFile, JSON.stringify(this.soFar), { flush: false });
    } catch {
      // The allowance still holds here, and the others learn of the spending from the result.
    }
  }

  private enforce(): void {
    if (!this.plan.limit || !this.stopPolling || this.stopReason) return;
    this.stopReason = this.reasonToStop(this.plan.limit);
    if (this.stopReason) this.stop();
  }

  private reasonToStop(limit: LimitPlan): string | undefined {
    const unpriced = limit.allowance.most.usd !== undefined && limit.capUsd === undefined && this.unpriced();
    if (unpriced) return describeUnpriced(unpriced.model);
    if (!this.isGoingOn || !this.soFar) return undefined;
    const { most, share, at } = this.allowance(limit);
    const isStale = systemClock.steady() - at > STALE_MS;
    const { tokens, usd } = isStale ? share : most;
    const isCapLower = (limit.capUsd ?? Number.POSITIVE_INFINITY) <= (usd ?? 0);
    if (!hasUsedUp(this.soFar.used, { tokens, usd: isCapLower ? undefined : usd })) return undefined;
    return isStale ? 'it used its share of the budget while no engine could grant it more' : 'the budget is used up';
  }

  /** Codex names its model before it has paid for any reply. */
  private unpriced(): Pick<ModelReply, 'model'> | undefined {
    const model = this.codex?.model;
    return model && !this.prices.knows({ name: model }) ? { model } : this.tally.unpriced;
  }

  private allowance({ allowance, allowanceFile }: LimitPlan): DatedAllowance {
    try {
      return JSON.parse(String(diskFiles.read(allowanceFile)));
    } catch {
      return { ...allowance, at: this.steadyStart };
    }
  }
}
