import { setTimeout as sleep } from 'node:timers/promises';
import { isFinished, isSuccess } from '../../run/status.ts';
import { restsOnPullRequest } from '../../run/views/summary.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { RunFeed } from '../../services/runs/feed.ts';
import { type InboxEntry, inboxOf } from '../../services/runs/inbox.ts';
import { findRun, isInterrupted, type RunRow } from '../../services/runs/read-runs.ts';
import type { StartedRun } from '../../services/runs/start.ts';
import { stopRun } from '../../services/runs/stop.ts';
import { storeChanges } from '../../services/runs/watch-runs.ts';
import { messageOf } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';
import type { Invocation } from '../invocation.ts';
import { isInteractive } from '../review/keyboard.ts';
import { readReviewScreen } from '../review/review-screen.ts';
import { reviewTask } from '../review/review-task.ts';
import { onStopSignal } from '../signals.ts';
import { Narrator } from './narrator.ts';
import { outcomeLines } from './outcome.ts';
import { Transcript } from './transcript.ts';

const POLL_MS = 100;

/**
 * Starts a run and stays with it: shows the work, and at a terminal asks each of its questions, until it ends or the
 * person leaves. Returns the exit code.
 */
export async function seeThrough(call: Invocation, begin: (engine: Engine) => Promise<StartedRun>): Promise<number> {
  const transcript = new Transcript();
  const narrator = new Narrator(transcript);
  const engine = await call.openEngine({ log: (entry): void => narrator.log(entry) });
  for (const message of engine.host.settings.notices) narrator.warn(message);
  const run = await begin(engine);
  const feed = await RunFeed.open(engine, await findRun(engine, run));
  const session = new Session(call, engine, run, feed, narrator);
  transcript.add(['', transcript.paint('bold', `Run ${runLabel(run)}`)]);

  const watch = (): Promise<RunRow> => session.watch().finally(() => transcript.clearStatus());
  let row = await watch();
  while (isInteractive() && (await session.ask(row))) row = await watch();
  await run.rested;
  transcript.add(['', ...(await outcomeLines(call, engine, row, feed.state))]);
  return isSuccess(row.status) || restsOnPullRequest(row) || (row.status === 'waiting' && !row.lostLogin) ? 0 : 1;
}

class Session {
  private isStopping = false;
  private fault?: unknown;
  /** A Ctrl-C in the pager is not meant for the run. */
  private isAsking = false;

  constructor(
    private readonly call: Invocation,
    private readonly engine: Engine,
    private readonly run: StartedRun,
    private readonly feed: RunFeed,
    private readonly narrator: Narrator,
  ) {
    run.rested?.catch((error) => (this.fault = error));
    onStopSignal((signal) => {
      if (this.isAsking && signal === 'SIGINT') return;
      if (this.isAsking || this.isStopping) process.exit(1);
      void this.stop();
    });
    // A terminal that is closed, or a connection that drops, must not leave the run with no process.
    process.on('SIGHUP', () => void this.handOn().finally(() => process.exit(1)));
  }

  /** Shows the run's work until it has ended, waits for a person, or cannot go on. */
  async watch(): Promise<RunRow> {
    for (;;) {
      if (this.fault) throw this.fault;
      const row = await this.narrator.catchUp(() => this.feed.read(this.narrator));
      if (isFinished(row.status) || row.status === 'waiting' || row.held || isInterrupted(row)) return row;
      if (restsOnPullRequest(row)) return row;
      this.narrator.showStatus(this.feed.state, row.resumesAt);
      await sleep(POLL_MS);
    }
  }

  /** Puts the run's first open question to the person. Returns whether the run has moved on. */
  async ask(root: RunRow): Promise<boolean> {
    const [open] = root.status === 'waiting' ? await inboxOf(this.engine, root) : [];
    if (!open) return false;
    const entry = { ...open, root };
    const screen = await readReviewScreen(this.engine, entry);
    if (!screen) return true;
    const asked = new AbortController();
    const elsewhere = this.untilDecided(entry, asked.signal);
    this.isAsking = true;
    const answer = await reviewTask(this.call, this.engine, screen, { decided: elsewhere }).finally(() => {
      this.isAsking = false;
      asked.abort();
    });
    if (answer === 'stop') await this.stop();
    return answer !== 'quit';
  }

  /** A signal that the round is no longer open, as when it has been decided in Cockpit. */
  private untilDecided({ task, root }: InboxEntry, until: AbortSignal): AbortSignal {
    const decided = new AbortController();
    const watch = async (): Promise<void> => {
      for await (const _ of storeChanges(this.engine, AbortSignal.any([until, decided.signal]))) {
        const open = await inboxOf(this.engine, await findRun(this.engine, root));
        if (!open.some((each) => each.task.node === task.node && each.task.round === task.round)) decided.abort();
      }
    };
    watch().catch(() => decided.abort());
    return decided.signal;
  }

  private async stop(): Promise<void> {
    this.isStopping = true;
    try {
      const { rested } = await stopRun(this.engine, await findRun(this.engine, this.run), this.call.actor);
      await rested;
    } catch (error) {
      this.narrator.warn(`the run could not be stopped: ${messageOf(error)}`);
    }
  }

  /** The new process takes longer to start than this one does to exit, and so finds the run interrupted. */
  private async handOn(): Promise<void> {
    if (this.engine.drivers.has(this.run.key)) await this.engine.startCarryOn(this.run.key);
  }
}
