import { type FSWatcher, watch } from 'node:fs';
import { dirname } from 'node:path';
import { hasWorkflowExtension } from '../engine/definition/find-file.ts';
import type { Engine } from '../engine/engine.ts';
import { listThrough, type Named } from '../engine/workflows/directory.ts';
import { EntryCache, type WorkflowEntry } from '../engine/workflows/entry.ts';
import { scheduleFor } from '../engine/workflows/schedule.ts';
import { hasEntries, type Schedule } from '../workflow/schedule/schedule.ts';
import { say } from './duty.ts';

/** It is the same object for as long as its file does not change. */
export interface ScheduledWorkflow extends Named {
  readonly schedule: Schedule;
  /** When it next needs a look. */
  wakeAt: number;
}

/** All that is kept of a file. Its steps are loaded again when a slot comes. */
interface Digest extends Named {
  readonly errors: readonly string[];
  readonly scheduled?: ScheduledWorkflow;
}

/** The schedules of the workflows directory. A file that does not load is reported once and has none. */
export class ScheduledWorkflows {
  /** A watched directory has changed since the last `reload`. */
  isStale = true;
  all: readonly ScheduledWorkflow[] = [];
  private readonly cache = new EntryCache((entry) => this.digest(entry));
  private readonly hadSchedule = new Set<string>();
  private reported = new Set<string>();
  private watchers: FSWatcher[] = [];

  constructor(private readonly engine: Engine) {}

  /** Reads only the files that have changed. */
  reload(): void {
    const { host } = this.engine;
    this.isStale = false;
    const { entries, errors } = listThrough(this.cache, host);
    this.all = entries.flatMap(({ scheduled }) => scheduled ?? []);

    const problems = new Set([...errors, ...entries.flatMap((entry) => entry.errors)]);
    for (const problem of problems) if (!this.reported.has(problem)) say(this.engine, 'error', problem);
    this.reported = problems;
    const { workflowDirs, baseConfig } = host.settings.paths;
    this.watchOnly(new Set([workflowDirs[0], ...[baseConfig, ...entries.map(({ path }) => path)].map(dirname)]));
  }

  close(): void {
    this.watchOnly(new Set());
  }

  private digest({ fileName, name, path, file, errors }: WorkflowEntry): Digest {
    const named = { fileName, name, path };
    // A schedule that has been taken out of its file needs one more look, so that it owes nothing if it is put back.
    if (!file || !(file.entry.sections.schedule || this.hadSchedule.has(fileName))) return { ...named, errors };
    this.hadSchedule.add(fileName);
    const { host } = this.engine;
    const schedule = scheduleFor(file.entry, host);
    if (schedule.inactive > 0) {
      say(this.engine, 'warn', `${path}: a schedule entry with a profile never fires: there are no runtime profiles`);
    }
    if (hasEntries(schedule) && file.entry.sections.catchup_window && !host.settings.queuesEnabled) {
      say(this.engine, 'warn', `${path}: catchup_window needs queues.enabled, so missed slots are not run`);
    }
    return { ...named, errors, scheduled: { ...named, schedule, wakeAt: 0 } };
  }

  /** Anew each time, because a watch stays with a directory that has been moved away. */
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
