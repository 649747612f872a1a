import { join } from 'node:path';
import { systemClock } from '../../process/clock.ts';
import type { Files } from '../../process/files.ts';
import type { RunEvent, Trigger } from '../../run/events.ts';
import { autoRetryTime, dueAutoRetry } from '../../run/retry.ts';
import type { RunState } from '../../run/state.ts';
import { nodeOf } from '../../run/state.ts';
import { isFinished } from '../../run/status.ts';
import { type OpenTask, openTasks } from '../../run/views/summary.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { LoadedWorkflow } from '../../runtime/definition/definition.ts';
import type { Host, Program } from '../../runtime/host/host.ts';
import { openLineage } from '../../runtime/journal/find-run.ts';
import { commitAndLog } from '../../runtime/journal/run-log.ts';
import type { Mismatch } from '../../testing/compare.ts';
import { mailsOf } from '../../testing/mails.ts';
import type { Plan } from '../../testing/plan.ts';
import { entryAt, type Notification, reviewsOf } from '../../testing/test-file.ts';
import { Failure } from '../../values/failure.ts';
import { closeEngine } from '../engine/open-engine.ts';
import { decide } from '../runs/decide.ts';
import { carryOn } from '../runs/resume.ts';
import { startRun } from '../runs/start.ts';
import { asTexts, openCaseEngine } from './case-engine.ts';
import { CaseScript } from './case-script.ts';
import { SkippingClock } from './skipping-clock.ts';

const TESTER = { name: 'test', id: 'test' };
const VERBS = { approve: 'complete', reject: 'reject', push_back: 'push-back' } as const;

export interface CaseSetting {
  readonly host: Host;
  readonly program: Program;
  readonly timeout: { readonly ms: number; readonly text: string };
  /** Aborts when the user interrupts the command. */
  readonly signal?: AbortSignal;
}

/** One case's run, from its start through its reviews and retries to its end. */
export class CaseRun {
  readonly script: CaseScript;
  readonly notifications: Notification[] = [];
  readonly autoApproved = new Set<string>();
  /** Why the run did not finish, if it did not. */
  unfinished?: Mismatch;
  private readonly clock = new SkippingClock(() => this.isIdle());
  private readonly decided = new Set<string>();
  /** The ends of the runs that were given up, with their real steps' commands and containers. */
  private readonly discarded: Promise<void>[] = [];
  private readonly filesDir: string;
  private engine?: Engine;
  private onGiveUp?: () => void;

  constructor(
    private readonly plan: Plan,
    private readonly loaded: LoadedWorkflow,
    private readonly dir: string,
    readonly files: Files,
  ) {
    this.filesDir = join(dir, 'files');
    this.script = new CaseScript(plan, this.filesDir, (why) => this.giveUp(why));
  }

  async run({ host, program, timeout, signal }: CaseSetting): Promise<void> {
    const { plan, dir, filesDir, script, clock, files } = this;
    const observer = { progress: (state: RunState, events: readonly RunEvent[]): void => this.observe(state, events) };
    const engine = await openCaseEngine(host, program, { plan, dir, filesDir, script, clock, files, observer });
    this.engine = engine;
    const cancel = systemClock.after(timeout.ms, () =>
      this.giveUp({ field: 'timeout', actual: `did not finish within ${timeout.text}` }),
    );
    const interrupt = (): void => this.giveUp({ field: 'error', actual: 'interrupted' });
    signal?.addEventListener('abort', interrupt);
    if (signal?.aborted) interrupt();
    try {
      await Promise.race([
        new Promise<void>((resolve) => {
          this.onGiveUp = resolve;
        }),
        this.unfinished ?? this.drive(engine),
      ]);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.giveUp({ field: 'error', actual: error.message });
    } finally {
      cancel();
      signal?.removeEventListener('abort', interrupt);
      await Promise.all(this.discarded);
      await closeEngine(engine);
      clock.stop();
    }
  }

  private giveUp(why: Mismatch): void {
    this.unfinished ??= why;
    for (const driver of this.engine?.drivers.values() ?? []) this.discarded.push(driver.discard());
    this.onGiveUp?.();
  }

  private observe(state: RunState, events: readonly RunEvent[]): void {
    this.script.runs.set(state.origin.key, state);
    this.notifications.push(...mailsOf(state, events, (node) => this.script.keyOf(state, node)));
  }

  /** Time may jump only while every run waits, and not over the pause of a real step. */
  private isIdle(): boolean {
    const drivers = [...(this.engine?.drivers.values() ?? [])];
    const pausesRealStep = (state: RunState): boolean =>
      [...state.paused].some((node) => this.plan.steps.get(this.script.keyOf(state, node))?.mode === 'real');
    return drivers.length > 0 && drivers.every(({ isWaiting, journal }) => isWaiting && !pausesRealStep(journal.state));
  }

  private async drive(engine: Engine): Promise<void> {
    const { testCase, params, env } = this.plan;
    const { key, rested } = await startRun(engine, {
      loaded: this.loaded,
      params: { values: [...asTexts(params)].map(([name, value]) => ({ name, value })) },
      variables: Object.fromEntries(asTexts(env)),
      // Dagu has triggers that Reprise never gives a run, and a case may still name them.
      trigger: (testCase.trigger ?? 'manual') as Trigger,
      scheduledAt: testCase.scheduled_at === undefined ? undefined : Date.parse(testCase.scheduled_at),
      actor: TESTER,
    });
    await rested;
    for (let state = this.script.runs.get(key); state && !this.unfinished; state = this.script.runs.get(key)) {
      const retryAt = autoRetryTime(state);
      if (retryAt !== undefined) await this.retry(engine, key, retryAt);
      else if (isFinished(state.status)) return;
      else await this.answerNextTask(engine, state);
      await carryOn(engine, key, async (): Promise<void> => {});
    }
  }

  private async retry(engine: Engine, key: string, at: number): Promise<void> {
    this.clock.skip(at - this.clock.now());
    const [journal] = await openLineage(engine, key);
    for (const fact of dueAutoRetry(journal.state, at, 0)) journal.stage(fact);
    await commitAndLog(journal);
  }

  private async answerNextTask(engine: Engine, root: RunState): Promise<void> {
    for (const state of this.script.runs.values()) {
      const idOf = ({ node, round }: OpenTask): string => `${state.origin.key} ${round} ${node}`;
      const task = openTasks(state).find((each) => !this.decided.has(idOf(each)));
      if (!task) continue;
      this.decided.add(idOf(task));
      return this.answer(engine, root, state, task);
    }
    throw new Failure(`the run is ${root.status}, and waits for nothing that a test can answer`);
  }

  private async answer(engine: Engine, root: RunState, state: RunState, task: OpenTask): Promise<void> {
    const node = nodeOf(state, task.node);
    const key = this.script.keyOf(state, node);
    const review = entryAt(reviewsOf(this.plan.steps.get(key)?.mock), this.script.use(key, 'reviews'));
    if (!review) this.autoApproved.add(key);
    const { decision = 'approve', values = {} } = review ?? {};
    const candidates = node.rounds.at(-1)?.candidates;
    const firstPassed = (candidates?.find(({ error }) => !error) ?? candidates?.[0])?.number;
    await decide(engine, {
      run: { name: root.origin.name, id: root.origin.id, childId: state === root ? undefined : state.origin.id },
      on: task.kind,
      step: task.step,
      verb: VERBS[decision],
      answer: { json: values },
      candidate: review?.candidate ?? firstPassed,
      actor: TESTER,
      expected: { round: task.round },
    }).catch((error: unknown) => {
      throw error instanceof Failure ? new Failure(`the review of ${key} was refused: ${error.message}`) : error;
    });
  }
}
