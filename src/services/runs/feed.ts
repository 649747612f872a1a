import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import { apply, fold } from '../../run/apply.ts';
import type { AttemptResult, RunEvent } from '../../run/events.ts';
import type { StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import { logsOf } from '../../run/step-context.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { isCodingAgent } from '../../workflow/step.ts';
import { LogCursor } from '../logs/log-cursor.ts';
import { findRun, type RunRow, readEvents, readRun } from './read-runs.ts';

export interface FeedReader {
  /** `before` is the state that the event is about to change. */
  event(event: RunEvent, before: RunState): void;
  /** Lines of what a coding agent is doing. */
  activity(lines: readonly string[], state: RunState): void;
}

/** A run's events and its agents' activity, in the order in which they happened, whichever process drives it. */
export class RunFeed {
  /** By path: the attempts of one pass share their logs. */
  private readonly cursors = new Map<string, LogCursor>();

  private constructor(
    private readonly engine: Engine,
    /** As far as has been read, with its secrets masked. */
    readonly state: RunState,
  ) {}

  /** It begins at the start of the run. */
  static async open(engine: Engine, row: RunRow): Promise<RunFeed> {
    const { workflow, origin, createdAt } = await readRun(engine, row);
    return new RunFeed(engine, fold(workflow, [{ type: 'run.created', origin, at: createdAt }]));
  }

  /** Reads what is new. Returns the run's row as it was at the last event. */
  async read(reader: FeedReader): Promise<RunRow> {
    const { state } = this;
    const row = await findRun(this.engine, { name: state.origin.name, id: state.origin.id });
    while (state.position < row.seq) {
      for (const event of await readEvents(this.engine, row, state.position)) {
        if (event.type === 'attempt.ended')
          await this.readActivity(state.operations.get(event.operation)?.node, reader, event);
        reader.event(event, state);
        apply(state, event);
      }
    }
    for (const { kind, node } of state.operations.values())
      if (kind === 'attempt') await this.readActivity(node, reader);
    return row;
  }

  private async readActivity(node: StepNode | undefined, reader: FeedReader, result?: AttemptResult): Promise<void> {
    const logs = node && isCodingAgent(node.step) && logsOf(this.state, node);
    if (!logs) return;
    await fetchFiles(this.engine, this.state, 'logs', [logs.activity, logs.stdout]);
    // An agent whose events Reprise cannot read has no activity, but only what it prints.
    const activity = this.cursor(logs.activity);
    const stream = activity.offset + activity.unreadBytes() > 0 ? 'activity' : 'stdout';
    const cursor = this.cursor(logs[stream]);
    // A later attempt may have written past the end of this one already.
    const end = Math.min(result?.logEnds?.[stream] ?? Number.POSITIVE_INFINITY, cursor.offset + cursor.unreadBytes());
    while (cursor.offset < end && cursor.unreadBytes() > 0) reader.activity(cursor.readLines(end), this.state);
    if (result) reader.activity(cursor.flush(), this.state);
  }

  private cursor(path: string): LogCursor {
    const cursor = this.cursors.get(path) ?? new LogCursor(path);
    this.cursors.set(path, cursor);
    return cursor;
  }
}
