import { type FSWatcher, watch } from 'node:fs';
import { dirname } from 'node:path';
import { logMessage } from '../runtime/context/background-task.ts';
import type { Engine } from '../runtime/context/engine.ts';
import { listThrough, scheduledDirectories, type WorkflowName } from '../runtime/definition/directory.ts';
import { EntryCache, type WorkflowEntry } from '../runtime/definition/entry.ts';
import { hasWorkflowExtension } from '../runtime/definition/find-file.ts';
import { type ScheduledWorkflow, scheduleFor } from '../services/schedules/schedule.ts';
import { hasEntries } from '../workflow/schedule/schedule.ts';

/** It is the same object for as long as its file does not change. */
export interface WatchedSchedule extends ScheduledWorkflow {
  /** When it must next be checked. */
  wakeAt: number;
}

/** All that is kept of a file. Its steps are loaded again when a slot comes. */
interface CachedFile extends WorkflowName {
  readonly errors: readonly string[];
  readonly scheduled?: WatchedSchedule;
}

/** The schedules of the home and the added repositories. A file that does not load is reported once and has none. */
export class ScheduledWorkflows {
  /** A watched directory has changed since the last `reload`. */
  isStale = true;
  all: readonly WatchedSchedule[] = [];
  private readonly cache = new EntryCache((entry) => this.digest(entry));
  private readonly hadSchedule = new Set<string>();
  private reported = new Set<string>();
  private watchers: FSWatcher[] = [];

  constructor(private readonly engine: Engine) {}

  /** Reads only the files that have changed. */
  reload(): void {
    const { host } = this.engine;
    this.isStale = false;
    const dirs = scheduledDirectories(host);
    const { entries, errors } = listThrough(this.cache, host, dirs);
    this.all = entries.flatMap(({ scheduled }) => scheduled ?? []);

    const problems = new Set([...errors, ...entries.flatMap((entry) => entry.errors)]);
    for (const problem of problems) if (!this.reported.has(problem)) logMessage(this.engine, 'error', problem);
    this.reported = problems;
    const files = [host.settings.paths.baseConfig, ...entries.map(({ path }) => path)];
    this.watchOnly(new Set([...dirs.map(({ path }) => path), ...files.map(dirname)]));
  }

  close(): void {
    this.watchOnly(new Set());
  }

  private digest({ fileName, name, path, file, errors }: WorkflowEntry): CachedFile {
    const named = { fileName, name, path };
    // A schedule that was removed is served once more, so that it catches up nothing if it is put back.
    if (!file || !(file.entry.sections.schedule || this.hadSchedule.has(fileName))) return { ...named, errors };
    this.hadSchedule.add(fileName);
    const { host } = this.engine;
    const schedule = scheduleFor(file.entry, host);
    if (schedule.inactive > 0) {
      logMessage(
        this.engine,
        'warn',
        `${path}: a schedule entry with a profile never fires: there are no runtime profiles`,
      );
    }
    if (hasEntries(schedule) && file.entry.sections.catchup_window && !host.settings.queuesEnabled) {
      logMessage(this.engine, 'warn', `${path}: catchup_window needs queues.enabled, so missed slots are not run`);
    }
    return { ...named, errors, scheduled: { ...named, schedule, wakeAt: 0 } };
  }

  /** Recreates every watcher, because a watcher follows a directory that has been moved away. */
  private watchOnly(dirs: ReadonlySet<string>): void {
    const onChange = (_event: string, name: string | null): void => {
      this.isStale ||= name === null || hasWorkflowExtension(name);
    };
    const earlier = this.watchers;
    this.watchers = [...dirs].flatMap((dir) => {
      try {
        return watch(dir, onChange).on('error', () => onChange('error', null));
      } catch {
        // A watch only makes a change known sooner. The reload at the turn of each minute finds it anyway.
        return [];
      }
    });
    for (const watcher of earlier) watcher.close();
  }
}
