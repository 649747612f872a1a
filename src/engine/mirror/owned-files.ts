import { relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Result } from '../../run/events.ts';
import type { Operation } from '../../run/state.ts';
import { logsOf } from '../../run/step-context.ts';
import { AREAS, type FileStore } from '../../store/files.ts';
import { Conflict } from '../../store/store.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import type { Driver } from '../drive/driver.ts';
import type { Journal } from '../journal/journal.ts';
import type { RunLog } from '../journal/run-log.ts';
import { Batcher } from './batcher.ts';
import { markAsHeld } from './holder.ts';
import { LIMITS, withheldText } from './limits.ts';
import { isCurrent, statOf } from './local-files.ts';
import { pull } from './pull.ts';
import { Pusher, type PushSetting } from './push.ts';
import { SecretSearch } from './secret-search.ts';
import { asStored, packEvidence } from './share-evidence.ts';

const TICK_MS = 1000;

/** The files of a run that this process drives on a shared store. */
export class OwnedFiles {
  /** This machine has artifacts that the store has not taken, so the run must come back to it. */
  keepsArtifacts = false;
  readonly setting: PushSetting;
  /** A run that has never been claimed has no files in the store. */
  private isUntouched: boolean;
  private arrival?: Promise<void>;
  private hasArrived = false;
  private pusher?: Pusher;
  private turn: Promise<unknown> = Promise.resolve();
  private readonly liveLogs = new Map<number, readonly string[]>();
  private ticker?: NodeJS.Timeout;
  private isTicking = false;

  constructor(
    private readonly store: FileStore,
    private readonly journal: Journal,
    private readonly log: RunLog,
  ) {
    this.isUntouched = journal.wasNeverClaimed;
    const report: PushSetting['report'] = (message, area) => {
      this.keepsArtifacts ||= area === 'artifacts';
      log.notice(message);
    };
    this.setting = { run: journal.state.origin, limits: LIMITS, secrets: new SecretSearch(journal.secrets), report };
  }

  /** Fetches what earlier owners wrote. No operation begins before this. */
  ready(driver: Driver, signal: AbortSignal): Promise<void> {
    this.arrival ??= this.patiently(driver, signal, () => this.arrive()).catch((error) => {
      this.arrival = undefined;
      throw new Failure(`could not fetch the run's files from the store: ${messageOf(error)}`);
    });
    return this.arrival;
  }

  /** Pushes the operation's logs as they grow. */
  follow({ number, node }: Operation): void {
    const { state } = this.journal;
    const logs = node && logsOf(state, node);
    const paths = logs ? [...new Set([logs.stdout, logs.stderr, logs.activity])] : [];
    this.liveLogs.set(
      number,
      paths.map((path) => relative(state.origin.places.logDir, path)),
    );
    this.hasArrived = true;
    this.ticker ??= setInterval(() => this.tick(), TICK_MS).unref();
  }

  /** Pushes what the operation wrote. Only then may its result be committed. */
  async settle(operation: Operation, result: Result, driver: Driver, signal: AbortSignal): Promise<Result> {
    const rounds = operation.node?.rounds ?? [];
    const evidence =
      result.type === 'round.opened' && (await packEvidence(this.setting, result.evidence, rounds, signal));
    try {
      return await this.patiently(driver, signal, () =>
        this.inTurn(async (pusher): Promise<Result> => {
          await pusher.push('logs', this.liveLogs.get(operation.number) ?? []);
          // A review comes first when the run is near its limit.
          await pusher.push('evidence');
          await pusher.push('artifacts');
          return evidence ? { ...result, evidence: asStored(evidence, pusher.batcher.known.evidence) } : result;
        }),
      );
    } catch (error) {
      const reason = error instanceof Conflict ? 'another process has taken over the run' : messageOf(error);
      throw new Failure(`could not store the step's files: ${reason}`);
    } finally {
      this.liveLogs.delete(operation.number);
    }
  }

  /** Once the run rests, it pushes what was written outside any operation, as by a step's background process. */
  async close(hasRested: boolean): Promise<void> {
    clearInterval(this.ticker);
    if (!hasRested || !this.hasArrived) return;
    await this.inTurn((pusher) => pusher.push('logs')).catch((error) => {
      if (!(error instanceof Conflict)) this.log.notice(`could not store the last of the logs: ${messageOf(error)}`);
    });
  }

  private async arrive(): Promise<void> {
    const { run } = this.setting;
    if (this.isUntouched) return void markAsHeld(run);
    await this.log.flush();
    for (const area of AREAS) await pull(this.store, { run, area, isAtRest: true });
    await this.inTurn(async (pusher) => {
      const { batcher } = pusher;
      await batcher.send();
      // From here on it can tell a rewritten artifact whose size and time are the same.
      await pusher.push('artifacts');
      for (const file of batcher.known.artifacts.values()) {
        if (file.problem && !isCurrent(statOf(`${run.places.artifactsDir}/${file.path}`), file))
          this.log.notice(`this machine lacks an artifact: ${withheldText(file.path, file.problem)}`);
      }
    });
  }

  private tick(): void {
    if (this.isTicking || this.liveLogs.size === 0) return;
    this.isTicking = true;
    // What fails here is pushed when its operation ends.
    void this.inTurn((pusher) => pusher.push('logs', [...this.liveLogs.values()].flat()))
      .catch(() => {})
      .finally(() => {
        this.isTicking = false;
      });
  }

  private inTurn<T>(use: (pusher: Pusher) => Promise<T>): Promise<T> {
    const done = this.turn.then(async () => {
      const pusher = this.pusher ?? (await this.openPusher());
      // After a failure, what the store has is read anew.
      this.pusher = undefined;
      const value = await use(pusher);
      await pusher.batcher.sendIfAny();
      this.pusher = pusher;
      return value;
    });
    this.turn = done.catch(() => {});
    return done;
  }

  private async openPusher(): Promise<Pusher> {
    const { key, epoch = 0 } = this.journal;
    const batcher = new Batcher(this.store, { key, epoch, holder: markAsHeld(this.setting.run) });
    if (!this.isUntouched) await batcher.load();
    this.isUntouched = false;
    return new Pusher(batcher, this.setting);
  }

  /** A store that is away is waited for, for as long as this process has the run and the step is wanted. */
  private async patiently<T>(driver: Driver, signal: AbortSignal, use: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await use();
      } catch (error) {
        if (!(error instanceof Failure && error.cause) || driver.isOver || signal.aborted) throw error;
        this.log.notice(`${messageOf(error)}; trying again`);
        await sleep(TICK_MS);
      }
    }
  }
}
