import { type FSWatcher, watch } from 'node:fs';
import { dirname } from 'node:path';
import { hasWorkflowExtension } from '../engine/definition/find-file.ts';
import type { Engine } from '../engine/engine.ts';
import { listWorkflows } from '../engine/workflows/directory.ts';
import type { WorkflowEntry } from '../engine/workflows/entry.ts';
import { scheduleFor } from '../engine/workflows/schedule.ts';
import { hasEntries, type Schedule } from '../workflow/schedule/schedule.ts';
import { say } from './duty.ts';

/** It is the same object for as long as its file does not change. */
export interface ScheduledWorkflow extends Pick<WorkflowEntry, 'fileName' | 'name' | 'path'> {
  readonly schedule: Schedule;
  /** When it next needs a look. */
  wakeAt: number;
}

/** The schedules of the workflows directory. A file that does not load is reported once and has none. */
export class ScheduledWorkflows {
  /** A watched directory has changed since the last `reload`. */
  isStale = true;
  all: readonly ScheduledWorkflow[] = [];
  private readonly known = new WeakMap<WorkflowEntry, ScheduledWorkflow>();
  private reported = new Set<string>();
  private watchers: FSWatcher[] = [];

  constructor(private readonly engine: Engine) {}

  /** Reads only the files that have changed. */
  reload(): void {
    const { host } = this.engine;
    this.isStale = false;
    const { entries, errors } = listWorkflows(host);
    // A schedule that has been taken out of its file needs one more look, so that it owes nothing if it is put back.
    const hadOne = new Set(this.all.map(({ fileName }) => fileName));
    this.all = entries.flatMap((entry) => this.known.get(entry) ?? this.read(entry, hadOne.has(entry.fileName)));

    const problems = new Set([...errors, ...entries.flatMap((entry) => entry.errors)]);
    for (const problem of problems) if (!this.reported.has(problem)) say(this.engine, 'error', problem);
    this.reported = problems;
    const { workflowDirs, baseConfig } = host.settings.paths;
    this.watchOnly(new Set([workflowDirs[0], ...[baseConfig, ...entries.map(({ path }) => path)].map(dirname)]));
  }

  close(): void {
    this.watchOnly(new Set());
  }

  private read(entry: WorkflowEntry, hadOne: boolean): ScheduledWorkflow | [] {
    const { fileName, name, path, file } = entry;
    if (!file || !(hadOne || file.entry.sections.schedule)) return [];
    const { host } = this.engine;
    const schedule = scheduleFor(file.entry, host);
    if (schedule.inactive > 0) {
      say(this.engine, 'warn', `${path}: a schedule entry with a profile never fires: there are no runtime profiles`);
    }
    if (hasEntries(schedule) && file.entry.sections.catchup_window && !host.settings.queuesEnabled) {
      say(this.engine, 'warn', `${path}: catchup_window needs queues.enabled, so missed slots are not run`);
    }
    const workflow = { fileName, name, path, schedule, wakeAt: 0 };
    this.known.set(entry, workflow);
    return workflow;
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
