import { after } from '../../process/timer.ts';
import type { Fact, Result, RunEvent } from '../../run/events.ts';
import { next, wakeTime } from '../../run/next.ts';
import type { Operation, RunState } from '../../run/state.ts';
import { Conflict, type Store } from '../../store/store.ts';
import { Failure } from '../../values/failure.ts';
import type { Journal } from '../journal/journal.ts';
import { forwardClock } from './forward-clock.ts';
import { patiently } from './patiently.ts';

/** The I/O of one run. */
export interface Performer {
  /** Rejects only when the store fails: any other fault is a result. `signal` aborts when the operation is cancelled. */
  perform(operation: Operation, signal: AbortSignal, driver: Driver): Promise<Result>;
  /** Before the commit that asks for the operation, which may yet fail. So it starts nothing. */
  anticipate(operation: Operation): void;
  /** Facts about what operations have left behind, to commit with their results. */
  aftermath(): readonly Fact[];
  /** For the run's log. */
  notice(message: string): void;
  /** Ends the child runs that the journal no longer wants. Nothing new starts meanwhile. */
  stopOrphans(): Promise<void>;
  /** After each commit, and after events that others appended. */
  observe(events: readonly RunEvent[], areOwn: boolean): Promise<void>;
}

interface Submission {
  readonly facts: readonly Fact[];
  readonly alongside: readonly Journal[];
  readonly done: PromiseHandles;
}

/** Facts that follow from a state, for the transaction that brings that state about. */
interface Sequel {
  readonly isDue: (state: RunState) => boolean;
  readonly facts: () => Promise<readonly Fact[]>;
  readonly done: PromiseHandles;
}

interface PromiseHandles {
  resolve(): void;
  reject(error: unknown): void;
}

/** The engine's loop for one run: ask `next`, commit, start what the commit asked for, and wait for news. */
export class Driver {
  private inbox: Submission[] = [];
  private readonly performing = new Map<number, AbortController>();
  private readonly sequels = new Set<Sequel>();
  private mayBeBehind = false;
  private claimEvents: readonly RunEvent[] = [];
  private fault?: unknown;
  /** The drivers of its child runs, which must not go on without it. */
  readonly dependents = new Set<Driver>();
  readonly now = forwardClock((message) => this.performer.notice(message));
  /** It commits nothing more, so nothing more may be started for it. */
  isOver = false;
  private wake?: () => void;
  private finished?: Promise<void>;

  constructor(
    private readonly store: Store,
    readonly journal: Journal,
    private readonly performer: Performer,
  ) {}

  /** Commits the claim that is staged, with the first intents. Throws a `Conflict` if the run is not to be had. */
  async claim(alongside: readonly Journal[]): Promise<readonly RunEvent[]> {
    this.decide();
    this.claimEvents = await this.journal.commit(...alongside);
    return this.claimEvents;
  }

  /** Returns when the run has come to rest, or has been left. */
  drive(): Promise<void> {
    this.finished ??= this.loop();
    return this.finished;
  }

  /** Resolves once the facts are on disk, in one transaction with whatever the other journals have staged. */
  record(facts: readonly Fact[], ...alongside: readonly Journal[]): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.isOver) return;
      this.inbox.push({ facts, alongside, done: { resolve, reject } });
      this.wake?.();
    });
  }

  /**
   * Resolves once a state from which nothing more follows at once, and of which `isDue` holds, is on disk. The facts are
   * in the same transaction. They are asked for again if a rival's commit comes first, and must not wait for one of ours.
   */
  until(isDue: Sequel['isDue'], facts: Sequel['facts'] = async (): Promise<Fact[]> => []): Promise<void> {
    return new Promise((resolve, reject) => {
      this.sequels.add({ isDue, facts, done: { resolve, reject } });
      this.wake?.();
    });
  }

  /** Stops driving and touches nothing that runs. To the run it is as if this process had died. */
  async leave(): Promise<void> {
    this.end();
    await this.finished?.catch(() => {});
  }

  /** Leaves the run and ends all that it was doing, because another machine may be about to take it. */
  abandon(): void {
    this.end();
    for (const control of this.performing.values()) control.abort();
  }

  patiently<T>(use: () => Promise<T>): Promise<T> {
    return patiently(use, (error) => {
      if (!this.isOver) this.performer.notice(`trying again: ${error.message}`);
      return !this.isOver;
    });
  }

  /** Drops the run at once. Whoever drives it gets the fault. */
  end(fault?: unknown): void {
    if (this.isOver) return;
    this.isOver = true;
    this.fault = fault;
    for (const dependent of this.dependents) dependent.end();
    this.wake?.();
  }

  private async loop(): Promise<void> {
    const unwatch = this.store.watch((news) => {
      if (news && (news.runs.get(this.journal.key) ?? 0) <= this.journal.state.position) return;
      this.mayBeBehind = true;
      this.wake?.();
    });
    this.mayBeBehind = true;
    try {
      await this.performer.observe(this.claimEvents, true);
      await this.dispatch();
      while (this.journal.state.status === 'running') {
        await this.news();
        if (this.isOver) break;
        const events = await this.advance();
        if (this.isOver) break;
        await this.dispatch();
        if (events.length === 0) continue;
        // The steps that this commit started get going first.
        await new Promise(setImmediate);
        await this.performer.observe(events, true);
      }
      if (this.fault) throw this.fault;
    } finally {
      this.end();
      unwatch();
    }
  }

  private async endUnwanted(): Promise<void> {
    if (this.isOver) return;
    for (const { number, cancelled } of this.journal.state.operations.values())
      if (cancelled) this.performing.get(number)?.abort();
    await this.performer.stopOrphans();
  }

  private async dispatch(): Promise<void> {
    await this.endUnwanted();
    let started = 0;
    for (const operation of this.journal.state.operations.values()) {
      if (this.performing.has(operation.number)) continue;
      const control = new AbortController();
      if (operation.cancelled) control.abort();
      this.performing.set(operation.number, control);
      // Each in a turn of its own, or none of many would reach the keeper before all were ready.
      if (started++ === 0) this.perform(operation, control.signal);
      else setImmediate(() => this.perform(operation, control.signal));
    }
  }

  private perform(operation: Operation, signal: AbortSignal): void {
    if (this.isOver) return;
    void this.performer
      .perform(operation, signal, this)
      .then((result) => this.record([result]))
      .then(
        () => this.performing.delete(operation.number),
        (fault) => this.end(fault),
      );
  }

  private async news(): Promise<void> {
    if (this.inbox.length === 0 && !this.mayBeBehind && this.dueSequels().length === 0 && !this.isOver) {
      let cancelTimer = (): void => {};
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        cancelTimer = after(wakeTime(this.journal.state) - this.now(), resolve);
      });
      cancelTimer();
    }
    // Results that arrive together then commit together, and one busy run cannot starve the others.
    await new Promise(setImmediate);
  }

  private async advance(): Promise<readonly RunEvent[]> {
    let batch: Submission[] = [];
    for (;;) {
      if (this.mayBeBehind) await this.catchUp();
      if (this.journal.state.status !== 'running' || this.isOver) return [];
      batch = [...batch, ...this.inbox.splice(0)];
      for (const fact of batch.flatMap(({ facts }) => facts)) this.journal.stage(fact, this.now());
      for (const fact of this.performer.aftermath()) this.journal.stage(fact, this.now());
      this.decide();
      const sequels = this.dueSequels();
      if (sequels.length > 0) await this.stageSequels(sequels);
      if (this.isOver) return [];
      for (const operation of this.journal.state.operations.values()) {
        if (!this.performing.has(operation.number)) this.performer.anticipate(operation);
      }
      try {
        const events = await this.patiently(() => this.journal.commit(...batch.flatMap(({ alongside }) => alongside)));
        for (const sequel of sequels) this.sequels.delete(sequel);
        for (const { done } of [...batch, ...sequels]) done.resolve();
        return events;
      } catch (error) {
        if (!(error instanceof Conflict)) throw error;
        // A rival's change to another run is for whoever brought that run along to deal with.
        const isAffected = ({ alongside }: Submission): boolean => alongside.some(({ key }) => key === error.key);
        for (const { done } of batch.filter(isAffected)) done.reject(error);
        batch = batch.filter((submission) => !isAffected(submission));
        this.mayBeBehind = true;
      }
    }
  }

  private dueSequels(): Sequel[] {
    return [...this.sequels].filter(({ isDue }) => isDue(this.journal.state));
  }

  private async stageSequels(sequels: readonly Sequel[]): Promise<void> {
    for (const sequel of sequels) {
      try {
        for (const fact of await sequel.facts()) this.journal.stage(fact, this.now());
      } catch (error) {
        this.sequels.delete(sequel);
        sequel.done.reject(error);
      }
    }
    this.decide();
  }

  private async catchUp(): Promise<void> {
    this.mayBeBehind = false;
    const events = await this.patiently(() => this.journal.catchUp());
    if (events.some(({ type }) => type === 'run.claimed')) {
      throw new Failure(
        `another process has taken over run ${this.journal.state.origin.name}:${this.journal.state.origin.id}`,
      );
    }
    if (events.length === 0) return;
    await this.performer.observe(events, false);
    await this.endUnwanted();
  }

  private decide(): void {
    const now = this.now();
    for (let facts = next(this.journal.state, now); facts.length > 0; facts = next(this.journal.state, now)) {
      // Nobody adopts a run that has ended, so the children that it leaves behind must be stopped first.
      if (facts[0]?.type === 'run.ended' && this.journal.state.hasChildren && this.journal.hasStaged) {
        this.mayBeBehind = true;
        return;
      }
      for (const fact of facts) this.journal.stage(fact, now);
    }
  }
}
