import { relative } from 'node:path';
import { every } from '../../process/clock.ts';
import type { Result } from '../../run/events.ts';
import { treesOf } from '../../run/evidence.ts';
import type { Operation } from '../../run/state.ts';
import { logsOf } from '../../run/step-context.ts';
import type { SharedFiles } from '../../runtime/context/cluster.ts';
import type { Driver } from '../../runtime/driver/driver.ts';
import type { Journal } from '../../runtime/journal/journal.ts';
import type { RunLog } from '../../runtime/journal/run-log.ts';
import { AREAS, type FileStore } from '../../store/files.ts';
import { Conflict } from '../../store/store.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import { SecretSearch } from '../../workspace/storage/secret-search.ts';
import { Batcher } from './batcher.ts';
import { LIMITS, withheldText } from './limits.ts';
import { isCurrent, markAsHeld, statOf } from './local-files.ts';
import { asStored, packEvidence } from './pack-evidence.ts';
import { pull } from './pull.ts';
import { Pusher, type PushOptions } from './push.ts';

const TICK_MS = 1000;

/** The files of a run that this process drives on a shared store. */
export class OwnedFiles implements SharedFiles {
  keepsArtifacts = false;
  readonly options: PushOptions;
  /** A run that has never been claimed has no files in the store, unless it is a fork. */
  private isNew: boolean;
  private fetching?: Promise<void>;
  private hasStarted = false;
  private pusher?: Pusher;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly liveLogs = new Map<number, readonly string[]>();
  private stopTicking?: () => void;
  private isTicking = false;

  constructor(
    private readonly store: FileStore,
    private readonly journal: Journal,
    private readonly log: RunLog,
  ) {
    this.isNew = journal.wasNeverClaimed && !journal.state.workspace?.forkedFrom;
    const report: PushOptions['report'] = (message, area) => {
      this.keepsArtifacts ||= area === 'artifacts';
      log.notice(message);
    };
    this.options = { run: journal.state.origin, limits: LIMITS, secrets: new SecretSearch(journal.secrets), report };
  }

  ready(driver: Driver, signal: AbortSignal): Promise<void> {
    this.fetching ??= this.retrying(driver, signal, () => this.fetchAll()).catch((error) => {
      this.fetching = undefined;
      throw new Failure(`could not fetch the run's files from the store: ${messageOf(error)}`);
    });
    return this.fetching;
  }

  follow({ number, node }: Operation): void {
    const { state } = this.journal;
    const logs = node && logsOf(state, node);
    const paths = logs ? [...new Set([logs.stdout, logs.stderr, logs.activity])] : [];
    this.liveLogs.set(
      number,
      paths.map((path) => relative(state.origin.places.logDir, path)),
    );
    this.hasStarted = true;
    this.stopTicking ??= every(this.journal.clock, TICK_MS, () => this.tick());
  }

  async settle(operation: Operation, result: Result, driver: Driver, signal: AbortSignal): Promise<Result> {
    const earlier = treesOf(operation.node?.rounds ?? []);
    const evidence =
      result.type === 'round.opened' && (await packEvidence(this.options, result.evidence, earlier, signal));
    try {
      return await this.retrying(driver, signal, () =>
        this.withPusher(async (pusher): Promise<Result> => {
          await pusher.push('logs', this.liveLogs.get(operation.number) ?? []);
          // Evidence goes before artifacts, in case the run is near its size limit.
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

  storeSnapshots(driver: Driver, signal: AbortSignal): Promise<boolean> {
    return this.retrying(driver, signal, () =>
      this.withPusher(async (pusher) => {
        await pusher.push('evidence');
        const stored = [...pusher.batcher.known.evidence.values()];
        return !stored.some(({ path, problem }) => problem && path.startsWith('snapshots/'));
      }),
    );
  }

  storeAll(): Promise<void> {
    return this.withPusher(async (pusher) => {
      for (const area of AREAS) await pusher.push(area);
    });
  }

  /**
   * If the run has come to rest, pushes the logs that were written outside any operation, as by a background process.
   */
  async close(hasRested: boolean): Promise<void> {
    this.stopTicking?.();
    if (!hasRested || !this.hasStarted) return;
    await this.withPusher((pusher) => pusher.push('logs')).catch((error) => {
      if (!(error instanceof Conflict)) this.log.notice(`could not store the last of the logs: ${messageOf(error)}`);
    });
  }

  private async fetchAll(): Promise<void> {
    const { run } = this.options;
    if (this.isNew) return void markAsHeld(run);
    await this.log.flush();
    for (const area of AREAS) await pull(this.store, { run, area, isAtRest: true });
    await this.withPusher(async (pusher) => {
      const { batcher } = pusher;
      await batcher.send();
      // This push records fingerprints, which later show a rewritten artifact whose size and time are unchanged.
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
    void this.withPusher((pusher) => pusher.push('logs', [...this.liveLogs.values()].flat()))
      .catch(() => {})
      .finally(() => {
        this.isTicking = false;
      });
  }

  private withPusher<T>(use: (pusher: Pusher) => Promise<T>): Promise<T> {
    const done = this.queue.then(async () => {
      const pusher = this.pusher ?? (await this.openPusher());
      // After a failure, what the store has is read anew.
      this.pusher = undefined;
      const value = await use(pusher);
      await pusher.batcher.sendIfAny();
      this.pusher = pusher;
      return value;
    });
    this.queue = done.catch(() => {});
    return done;
  }

  private async openPusher(): Promise<Pusher> {
    const { key, epoch = 0 } = this.journal;
    const batcher = new Batcher(this.store, { key, epoch, holder: markAsHeld(this.options.run) });
    if (!this.isNew) await batcher.load();
    this.isNew = false;
    return new Pusher(batcher, this.options);
  }

  /** Retries while the store is unreachable, until this process loses the run or the step is stopped. */
  private async retrying<T>(driver: Driver, signal: AbortSignal, use: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await use();
      } catch (error) {
        if (!(error instanceof Failure && error.cause) || driver.isOver || signal.aborted) throw error;
        this.log.notice(`${messageOf(error)}; trying again`);
        await this.journal.clock.sleep(TICK_MS);
      }
    }
  }
}
