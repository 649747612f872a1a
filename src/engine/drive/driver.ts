import { setTimeout as sleep } from 'node:timers/promises';
import { after, machineClock } from '../../process/timer.ts';
import type { Fact, Result, RunEvent } from '../../run/events.ts';
import { next, wakeTime } from '../../run/next.ts';
import type { Operation, RunState } from '../../run/state.ts';
import { Conflict, type Store } from '../../store/store.ts';
import { Failure } from '../../values/failure.ts';
import type { Journal } from '../journal/journal.ts';

const PATIENCE_MS = 20_000;
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 1000;

/** The I/O of one run. */
export interface Performer {
  /** Never rejects: a fault is a result too. `signal` aborts when the operation is cancelled. */
  perform(operation: Operation, signal: AbortSignal, driver: Driver): Promise<Result>;
  /** Facts about what operations have left behind, to commit with their results. */
  aftermath(): readonly Fact[];
  /** The store has failed, and will be tried again. */
  report(error: Failure): void;
  /** After each commit, and after events that others appended. */
  observe(events: readonly RunEvent[], areOwn: boolean): Promise<void>;
}

interface Submission {
  readonly facts: readonly Fact[];
  readonly alongside: readonly Journal[];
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
  private readonly watchers = new Map<PromiseHandles, (state: RunState) => boolean>();
  private mayBeBehind = false;
  private isLeaving = false;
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
  async claim(alongside: readonly Journal[]): Promise<void> {
    this.decide();
    await this.performer.observe(await this.journal.commit(...alongside), true);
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

  /** Resolves when the condition holds of a state from which nothing more follows at once. */
  until(condition: (state: RunState) => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      this.watchers.set({ resolve, reject }, condition);
      this.wake?.();
    });
  }

  /** Stops driving and touches nothing that runs. To the run it is as if this process had died. */
  async leave(): Promise<void> {
    this.isLeaving = true;
    this.wake?.();
    await this.finished?.catch(() => {});
  }

  /** Leaves the run and ends all that it was doing, because another machine may be about to take it. */
  abandon(): void {
    this.isOver = true;
    this.isLeaving = true;
    for (const control of this.performing.values()) control.abort();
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
      this.dispatch();
      while (this.journal.state.status === 'running') {
        await this.news();
        if (this.isLeaving) break;
        const events = await this.advance();
        if (this.isOver) break;
        this.dispatch();
        if (events.length === 0) continue;
        // The steps that this commit started get going first.
        await new Promise(setImmediate);
        await this.performer.observe(events, true);
      }
    } finally {
      this.isOver = true;
      unwatch();
    }
  }

  private dispatch(): void {
    const { state } = this.journal;
    for (const operation of state.operations.values()) {
      let control = this.performing.get(operation.number);
      const isNew = !control;
      control ??= new AbortController();
      if (operation.cancelled) control.abort();
      if (!isNew) continue;
      this.performing.set(operation.number, control);
      void this.performer
        .perform(operation, control.signal, this)
        .then((result) => this.record([result]))
        .then(() => this.performing.delete(operation.number));
    }
    for (const [handles, condition] of this.watchers) {
      if (!condition(state)) continue;
      this.watchers.delete(handles);
      handles.resolve();
    }
  }

  private async news(): Promise<void> {
    const isWatched = [...this.watchers.values()].some((condition) => condition(this.journal.state));
    if (this.inbox.length === 0 && !this.mayBeBehind && !isWatched && !this.isLeaving) {
      let cancelTimer = (): void => {};
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        cancelTimer = after(wakeTime(this.journal.state) - Date.now(), resolve);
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
      if (this.journal.state.status !== 'running') return [];
      batch = [...batch, ...this.inbox.splice(0)];
      for (const fact of batch.flatMap(({ facts }) => facts)) this.journal.stage(fact);
      for (const fact of this.performer.aftermath()) this.journal.stage(fact);
      this.decide();
      try {
        const events = await this.patiently(() => this.journal.commit(...batch.flatMap(({ alongside }) => alongside)));
        for (const { done } of batch) done.resolve();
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

  private async catchUp(): Promise<void> {
    this.mayBeBehind = false;
    const events = await this.patiently(() => this.journal.catchUp());
    if (events.some(({ type }) => type === 'run.claimed')) {
      throw new Failure(
        `another process has taken over run ${this.journal.state.origin.name}:${this.journal.state.origin.id}`,
      );
    }
    if (events.length > 0) await this.performer.observe(events, false);
  }

  /** A store that is restarting, locked or full is often back in a moment, and the steps are none the worse. */
  private async patiently<T>(use: () => Promise<T>): Promise<T> {
    const giveUpAt = machineClock() + PATIENCE_MS;
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      try {
        return await use();
      } catch (error) {
        if (!(error instanceof Failure) || this.isLeaving || machineClock() > giveUpAt) throw error;
        this.performer.report(error);
        await sleep(pause);
      }
    }
  }

  private decide(): void {
    const now = Date.now();
    for (let facts = next(this.journal.state, now); facts.length > 0; facts = next(this.journal.state, now)) {
      for (const fact of facts) this.journal.stage(fact, now);
    }
  }
}
