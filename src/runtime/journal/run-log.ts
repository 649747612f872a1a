import { basename } from 'node:path';
import type { Appender } from '../../process/files.ts';
import type { RunEvent } from '../../run/events.ts';
import { describeEvent } from '../../run/views/describe-event.ts';
import { maskText } from '../../values/secrets.ts';
import { runLabel } from '../../workflow/full-name.ts';
import type { LogEntry, Observer } from '../host/host.ts';
import type { Journal } from './journal.ts';
import { SharedLines } from './shared-lines.ts';

/** The run's own log: its journal in words, and what the engine has to tell its author. */
export class RunLog {
  private file?: Appender;
  private shared?: SharedLines;
  private readonly said = new Set<string>();

  constructor(
    private readonly journal: Journal,
    private readonly observer: Observer,
  ) {}

  events(events: readonly RunEvent[]): void {
    this.write(
      events.flatMap((event) => {
        const line = describeEvent(event);
        return line ? { at: event.at, ...line } : [];
      }),
    );
  }

  /** Logs a message once, however many steps cause it. */
  notice(message: string, level: LogEntry['level'] = 'warn'): void {
    if (this.said.has(message)) return;
    this.said.add(message);
    this.write([{ at: this.journal.clock.now(), level, message }]);
  }

  /** Resolves once a shared store has the lines so far. */
  async flush(): Promise<void> {
    await this.shared?.flush();
  }

  close(): Promise<void> {
    this.closeFile();
    return this.flush();
  }

  private closeFile(): void {
    this.file?.close();
    this.file = undefined;
  }

  private write(lines: readonly LogEntry[]): void {
    if (lines.length === 0) return;
    const { name, id, places } = this.journal.state.origin;
    const entries = lines.map((line) => ({
      ...line,
      run: runLabel({ name, id }),
      message: maskText(line.message, this.journal.secrets),
    }));
    for (const entry of entries) this.observer.log?.(entry);
    const text = entries.map((entry) => `${formatLogEntry(entry)}\n`).join('');
    const { store, clock, files, key } = this.journal;
    this.shared ??= store.files && new SharedLines(store.files, clock, key, basename(places.logFile));
    this.shared?.add(text);
    try {
      if (!this.file) {
        files.makeDir(places.logDir);
        this.file = files.append(places.logFile);
      }
      this.file.write(text);
      // The store's copy may take this file's place at any time.
      if (store.files) this.closeFile();
    } catch {
      // The journal has all of this, and a step reports a log directory that cannot be written.
    }
  }
}

/** Commits changes to a run that this process does not drive, and tells the run's log of them. */
export async function commitAndLog(journal: Journal, ...others: readonly Journal[]): Promise<void> {
  const log = new RunLog(journal, {});
  log.events(await journal.commit(...others));
  await log.close();
}

function formatLogEntry({ at, level, message }: LogEntry): string {
  return `${new Date(at).toISOString()} ${level.toUpperCase()} ${message}`;
}
