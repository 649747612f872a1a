import { setTimeout as sleep } from 'node:timers/promises';
import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import { stepLogs } from '../../run/log-paths.ts';
import { type StepNode, withEnclosing } from '../../run/node.ts';
import { findStep } from '../../run/retry.ts';
import { everyNode } from '../../run/views/attempts.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { isInterrupted } from '../../runtime/journal/find-run.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import type { RunRow } from '../../store/store.ts';
import { LogCursor } from './log-cursor.ts';

const POLL_MS = 200;
const STREAMS = ['activity', 'stderr', 'stdout'] as const;

export interface LogLines {
  /** In a child run, after the steps that called it: `build/compile`. */
  readonly step: string;
  readonly stream: (typeof STREAMS)[number];
  readonly lines: readonly string[];
}

export interface LogOptions {
  /** Only this step, with its loop body and its children. */
  readonly step?: string;
  /** Go on until the run ends, waits for a person or loses its process. */
  readonly follow?: boolean;
}

/** Every attempt's logs, of a run and its children, in the order in which the attempts began. */
export async function* readLogs(engine: Engine, row: RunRow, options: LogOptions): AsyncGenerator<LogLines> {
  const journal = await Journal.open(engine, row);
  const only = options.step === undefined ? undefined : findStep(journal.state, options.step);
  const run = new FollowedRun(journal, '', only);
  for (;;) {
    // The status is read first, so that the read below includes everything that a stopped run wrote.
    const now = options.follow ? await engine.store.run(row.key) : undefined;
    const isLast = !now || isInterrupted(now) || (now.status !== 'running' && now.status !== 'queued');
    const attempts = await run.unreadAttempts(engine);
    for (const attempt of attempts.sort((a, b) => a.startedAt - b.startedAt)) yield* readOn(attempt, isLast);
    if (isLast) return;
    await sleep(POLL_MS);
  }
}

interface UnreadAttempt {
  readonly step: string;
  readonly startedAt: number;
  readonly hasEnded: boolean;
  readonly cursors: readonly (readonly [LogLines['stream'], LogCursor])[];
}

function* readOn({ step, cursors, hasEnded }: UnreadAttempt, isLast: boolean): Generator<LogLines> {
  for (const [stream, cursor] of cursors) {
    // Only what is there now, or one endless log would keep the others from being read.
    for (const end = cursor.offset + cursor.unreadBytes(); cursor.offset < end && cursor.unreadBytes() > 0; ) {
      yield { step, stream, lines: cursor.readLines() };
    }
    if (hasEnded || isLast) yield { step, stream, lines: cursor.flush() };
  }
}

class FollowedRun {
  /** By path: the attempts of one pass share their logs, and merged streams share one. */
  private readonly cursors = new Map<string, LogCursor>();
  private readonly readOperations = new Set<number>();
  private readonly children = new Map<string, FollowedRun>();

  constructor(
    private readonly journal: Journal,
    private readonly prefix: string,
    private readonly only?: StepNode,
  ) {}

  async unreadAttempts(engine: Engine): Promise<UnreadAttempt[]> {
    await this.journal.catchUp();
    const { state } = this.journal;
    const attempts = everyNode(state)
      .filter((node) => this.isWanted(node))
      .flatMap((node) => this.unreadOf(node));
    const paths = attempts.flatMap(({ cursors }) => cursors.map(([, { path }]) => path));
    await fetchFiles(engine, state, 'logs', paths);
    const rows = state.children.byId.size > 0 ? await engine.store.listRuns({ parentKey: this.journal.key }) : [];
    for (const row of rows) {
      const known = this.children.get(row.key);
      const child = known ?? this.childOf(await Journal.open(engine, row));
      this.children.set(row.key, child);
      const { origin, position, status } = child.journal.state;
      const hasNews = !known || position < row.seq || status === 'running';
      if (hasNews && this.isWanted(state.nodes.get(origin.parent?.node ?? ''))) {
        attempts.push(...(await child.unreadAttempts(engine)));
      }
    }
    return attempts;
  }

  private childOf(journal: Journal): FollowedRun {
    return new FollowedRun(journal, `${this.prefix}${journal.state.origin.parent?.node}/`);
  }

  private isWanted(node: StepNode | undefined): boolean {
    return !this.only || (node !== undefined && withEnclosing(node).includes(this.only));
  }

  private unreadOf(node: StepNode): UnreadAttempt[] {
    return node.attempts.flatMap(({ operation, logs: mark, startedAt, endedAt }) => {
      if (this.readOperations.has(operation)) return [];
      if (endedAt !== undefined) this.readOperations.add(operation);
      const logs = stepLogs(this.journal.state.origin, node, mark);
      const streams = STREAMS.filter((stream) => stream !== 'stderr' || logs.stderr !== logs.stdout);
      const cursors = streams.map((stream) => [stream, this.cursor(logs[stream])] as const);
      return { step: this.prefix + node.id, startedAt, hasEnded: endedAt !== undefined, cursors };
    });
  }

  private cursor(path: string): LogCursor {
    const cursor = this.cursors.get(path) ?? new LogCursor(path);
    this.cursors.set(path, cursor);
    return cursor;
  }
}
