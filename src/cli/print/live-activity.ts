import type { RunEvent } from '../../run/events.ts';
import type { RunState } from '../../run/state.ts';
import { logsOf } from '../../run/step-context.ts';
import type { LogEntry, Observer } from '../../runtime/host/host.ts';
import { LogCursor } from '../../services/logs/log-cursor.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { isCodingAgent } from '../../workflow/step.ts';

const POLL_MS = 100;
const MAX_UNREAD_BYTES = 64 * 1024;

interface Watched {
  readonly step: string;
  readonly run: string;
  readonly cursor: LogCursor;
}

/** Adds what coding agents are doing, from their activity logs, to what another observer shows. */
export class LiveActivity implements Observer {
  /** By run, then by the log's path. */
  private readonly working = new Map<string, Map<string, Watched>>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly inner: Observer,
    private readonly show: (entry: LogEntry) => void,
  ) {}

  log(entry: LogEntry): void {
    // Show the agent's remaining activity before the line that says that its step ended.
    this.showNews();
    this.inner.log?.(entry);
  }

  progress(state: RunState, events: readonly RunEvent[]): void {
    this.inner.progress?.(state, events);
    this.showNews();
    const { key, name, id } = state.origin;
    const known = this.working.get(key);
    const watched = new Map<string, Watched>();
    // A step that pauses, or waits for a usage limit, will append to the same log.
    const resting = [...state.paused, ...[...state.waiting].filter(({ pass }) => pass.outage)];
    for (const node of [...[...state.operations.values()].map((operation) => operation.node), ...resting]) {
      const path = node && isCodingAgent(node.step) && logsOf(state, node)?.activity;
      if (path)
        watched.set(
          path,
          known?.get(path) ?? { step: node.id, run: runLabel({ name, id }), cursor: new LogCursor(path) },
        );
    }
    if (watched.size === 0) this.working.delete(key);
    else this.working.set(key, watched);
    if (watched.size > 0) this.timer ??= setInterval(() => this.showNews(), POLL_MS).unref();
  }

  close(): void {
    clearInterval(this.timer);
  }

  private showNews(): void {
    for (const watched of this.working.values()) {
      for (const { step, run, cursor } of watched.values()) {
        const isFlood = cursor.unreadBytes() > MAX_UNREAD_BYTES;
        if (isFlood) cursor.skipToEnd();
        for (const line of isFlood ? ['(too much to show; `reprise logs` has all of it)'] : cursor.readLines()) {
          this.show({ at: Date.now(), level: 'info', run, message: `${step} > ${line}` });
        }
      }
    }
  }
}
