import type { ChildOperationResult, Fact, Result, RunEvent } from '../../run/events.ts';
import { next, wakeTime } from '../../run/next.ts';
import type { Operation, RunState } from '../../run/state.ts';
import { isFinished } from '../../run/status.ts';
import { parking } from '../../run/waits.ts';
import { Conflict, type Store } from '../../store/store.ts';
import { Failure, StoreFailure } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';
import type { Journal } from '../journal/journal.ts';
import { forwardClock } from './forward-clock.ts';
import { withStoreRetry } from './store-retry.ts';

/** Timers stand still while a machine sleeps, so the clock is read again this often. */
const RECHECK_MS = 10_000;

/** Unwinds the operations of a parked run. Like a fault of the store, it never becomes an operation's result. */
class Parked extends StoreFailure {
  constructor() {
    super('the run has been parked');
  }
}

/** The I/O of one run. */
interface Performer {
  /** Rejects only when the store fails: any other fault is a result. `signal` aborts when the operation is cancelled. */
  perform(operation: Operation, signal: AbortSignal, driver: Driver): Promise<Result | ChildOperationResult>;
  /** Extra facts for each commit, such as that the run now has files on this machine. */
  followUpFacts(): readonly Fact[];
  /** For the run's log. */
  notice(message: string): void;
  /** Whether to park the run when it has nothing but waits. */
  readonly mayPark: boolean;
  /** Ends what must not outlast the run's rest. It comes before the commit, so that no crash can skip it. */
  tearDown?(): Promise<void>;
  /** After each commit, and after events that others appended. */
  observe(events: readonly RunEvent[], areOwn: boolean): Promise<void>;
}

interface PendingFacts {
  readonly facts: readonly Fact[];
  readonly alongside: readonly Journal[];
  readonly done: PromiseHandles;
}

/** An operation that is blocked until the run's state is as it needs it. */
interface Waiter {
  readonly operation: number;
  readonly isDue: (state: RunState) => boolean;
  /** What to commit together with that state. */
  readonly facts: () => Promise<readonly Fact[]>;
  readonly done: PromiseHandles;
}

interface PromiseHandles {
  resolve(): void;
  reject(error: unknown): void;
}

/** The engine's loop for one run: ask `next`, commit, start what the commit asked for, and wait for news. */
export class Driver {
  private inbox: PendingFacts[] = [];
  private readonly performing = new Map<number, AbortController>();
  private readonly waiters = new Set<Waiter>();
  private mayBeBehind = false;
  private claimEvents: readonly RunEvent[] = [];
  private fault?: unknown;
  /** The drivers of its child runs, which must not go on without it. */
  readonly dependents = new Set<Driver>();
  /** Called whenever the committed state may have changed. */
  readonly listeners = new Set<() => void>();
  readonly now: () => number;
  /** The driver has stopped committing, so no further work may be started for the run. */
  isOver = false;
  private readonly onOver = new Set<() => void>();
  private wake?: () => void;
  private finished?: Promise<void>;

  constructor(
    private readonly store: Store,
    readonly journal: Journal,
    private readonly performer: Performer,
  ) {
    this.now = forwardClock(journal.clock, (message) => performer.notice(message));
  }

  /** Commits the staged claim with the first intents. Throws a `Conflict` if the run cannot be claimed. */
  async claim(alongside: readonly Journal[]): Promise<readonly RunEvent[]> {
    this.decide();
    this.claimEvents = await this.journal.commit(...alongside);
    // Until that commit the run was not ours to tear down.
    if (this.performer.tearDown && isFinished(this.journal.state.status)) await this.performer.tearDown();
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
   * Blocks an operation until `next` has no more facts and `isDue(state)` is true, then commits `facts` with that state.
   * They are asked for again if another process commits first, and must not wait for a commit of ours. If the run
   * is parked meanwhile, this rejects with `Parked`.
   */
  until(
    { number: operation }: Operation,
    isDue: Waiter['isDue'],
    facts: Waiter['facts'] = async (): Promise<Fact[]> => [],
  ): Promise<void> {
    return new Promise((resolve, reject) => {
      this.waiters.add({ operation, isDue, facts, done: { resolve, reject } });
      this.wake?.();
    });
  }

  /** Whether every open operation is blocked, or drives a child of which that is true. */
  get isWaiting(): boolean {
    if (this.isOver || this.inbox.length > 0 || this.dueWaiters().length > 0) return false;
    const { operations } = this.journal.state;
    const blocked = new Set([...this.waiters].map(({ operation }) => operation).filter((each) => operations.has(each)));
    return blocked.size + [...this.dependents].filter((child) => child.isWaiting).length === operations.size;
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

  /** Abandons a run that no engine will take again, and so also ends what its rest would have. */
  async discard(): Promise<void> {
    this.abandon();
    await this.performer.tearDown?.();
  }

  withStoreRetry<T>(use: () => Promise<T>): Promise<T> {
    return withStoreRetry(this.journal.clock, use, (error) => {
      if (!this.isOver) this.performer.notice(`trying again: ${error.message}`);
      return !this.isOver;
    });
  }

  /** Once the driver is over, `record` and launches may never settle. Whoever holds a lock waits through this instead. */
  unlessOver<T>(start: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => reject(new StoreFailure('this process no longer has the run'));
      if (this.isOver) return giveUp();
      this.onOver.add(giveUp);
      start()
        .then(resolve, reject)
        .finally(() => this.onOver.delete(giveUp));
    });
  }

  /** Stops driving at once. With a fault, `drive` rejects with it. */
  end(fault?: unknown): void {
    if (this.isOver) return;
    this.isOver = true;
    this.fault = fault;
    for (const giveUp of this.onOver) giveUp();
    for (const dependent of this.dependents) dependent.end();
    this.wake?.();
  }

  private get isUnderWay(): boolean {
    const { status, parked } = this.journal.state;
    return status === 'running' && !parked;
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
      this.dispatch();
      while (this.isUnderWay) {
        await this.news();
        if (this.isOver) break;
        const events = await this.advance();
        if (this.isOver) break;
        this.dispatch();
        for (const listener of this.listeners) listener();
        if (events.length === 0) continue;
        // The steps that this commit started get going first.
        await this.journal.clock.nextTurn();
        await this.performer.observe(events, true);
      }
      if (this.fault) throw this.fault;
      if (this.journal.state.parked) for (const { done } of this.waiters) done.reject(new Parked());
    } finally {
      this.end();
      unwatch();
    }
  }

  private abortCancelled(): void {
    if (this.isOver) return;
    for (const { number, cancelled } of this.journal.state.operations.values())
      if (cancelled) this.performing.get(number)?.abort();
  }

  private dispatch(): void {
    this.abortCancelled();
    let started = 0;
    for (const operation of this.journal.state.operations.values()) {
      if (this.performing.has(operation.number)) continue;
      const control = new AbortController();
      if (operation.cancelled) control.abort();
      this.performing.set(operation.number, control);
      // Each starts in its own turn of the event loop, so that the first reaches the keeper before the last is
      // prepared.
      if (started++ === 0) this.perform(operation, control.signal);
      else void this.journal.clock.nextTurn().then(() => this.perform(operation, control.signal));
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
    if (
      this.inbox.length === 0 &&
      !this.mayBeBehind &&
      this.dueWaiters().length === 0 &&
      !this.isOver &&
      !this.parking()
    ) {
      let cancelTimer = (): void => {};
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        const delay = wakeTime(this.journal.state) - this.now();
        const { clock } = this.journal;
        cancelTimer = clock.after(
          Number.isFinite(delay) && !clock.isVirtual ? Math.min(delay, RECHECK_MS) : delay,
          resolve,
        );
      });
      cancelTimer();
    }
    // Results that arrive together then commit together, and one busy run cannot starve the others.
    await this.journal.clock.nextTurn();
  }

  private async advance(): Promise<readonly RunEvent[]> {
    let batch: PendingFacts[] = [];
    for (;;) {
      if (this.mayBeBehind) await this.catchUp();
      if (this.journal.state.status !== 'running' || this.isOver) return [];
      batch = [...batch, ...this.inbox.splice(0)];
      for (const fact of batch.flatMap(({ facts }) => facts)) this.journal.stage(fact, this.now());
      for (const fact of this.performer.followUpFacts()) this.journal.stage(fact, this.now());
      this.decide();
      const waiters = this.dueWaiters();
      if (waiters.length > 0) await this.stageWaiters(waiters);
      if (this.isOver) return [];
      // Whoever recorded a fact, or was waiting for this state, is about to go on.
      const parked = batch.length === 0 && waiters.length === 0 ? this.parking() : undefined;
      if (parked) this.journal.stage(parked, this.now());
      if (this.performer.tearDown && !this.isUnderWay) await this.performer.tearDown();
      try {
        const events = await this.withStoreRetry(() =>
          this.journal.commit(...batch.flatMap(({ alongside }) => alongside)),
        );
        for (const waiter of waiters) this.waiters.delete(waiter);
        for (const { done } of [...batch, ...waiters]) done.resolve();
        return events;
      } catch (error) {
        if (!(error instanceof Conflict)) throw error;
        // A conflict on another run is rejected back to the caller that passed that run's journal.
        const isAffected = ({ alongside }: PendingFacts): boolean => alongside.some(({ key }) => key === error.key);
        for (const { done } of batch.filter(isAffected)) done.reject(error);
        batch = batch.filter((pending) => !isAffected(pending));
        this.mayBeBehind = true;
      }
    }
  }

  private parking(): Fact | undefined {
    const { state } = this.journal;
    return this.performer.mayPark && this.isWaiting ? parking(state, wakeTime(state), this.now()) : undefined;
  }

  private dueWaiters(): Waiter[] {
    return [...this.waiters].filter(({ isDue }) => isDue(this.journal.state));
  }

  private async stageWaiters(waiters: readonly Waiter[]): Promise<void> {
    for (const waiter of waiters) {
      try {
        for (const fact of await waiter.facts()) this.journal.stage(fact, this.now());
      } catch (error) {
        this.waiters.delete(waiter);
        waiter.done.reject(error);
      }
    }
    this.decide();
  }

  private async catchUp(): Promise<void> {
    this.mayBeBehind = false;
    const events = await this.withStoreRetry(() => this.journal.catchUp());
    if (events.some(({ type }) => type === 'run.claimed')) {
      throw new Failure(`another process has taken over run ${runLabel(this.journal.state.origin)}`);
    }
    if (events.length === 0) return;
    await this.performer.observe(events, false);
    this.abortCancelled();
  }

  private decide(): void {
    const now = this.now();
    for (let facts = next(this.journal.state, now); facts.length > 0; facts = next(this.journal.state, now)) {
      for (const fact of facts) this.journal.stage(fact, now);
    }
  }
}
