import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { describeEvent } from '../../run/describe-event.ts';
import type { RunEvent } from '../../run/events.ts';
import { maskText } from '../../values/secrets.ts';
import type { LogEntry, Observer } from '../engine.ts';
import type { Journal } from './journal.ts';
import { SharedLines } from './shared-lines.ts';

/** The run's own log: its journal in words, and what the engine has to tell its author. */
export class RunLog {
  private fd?: number;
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

  /** Says a thing once, however many steps give cause. */
  notice(message: string, level: LogEntry['level'] = 'warn'): void {
    if (this.said.has(message)) return;
    this.said.add(message);
    this.write([{ at: Date.now(), level, message }]);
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
    if (this.fd !== undefined) closeSync(this.fd);
    this.fd = undefined;
  }

  private write(lines: readonly LogEntry[]): void {
    if (lines.length === 0) return;
    const { name, id, places } = this.journal.state.origin;
    const entries = lines.map((line) => ({
      ...line,
      run: `${name}:${id}`,
      message: maskText(line.message, this.journal.secrets),
    }));
    for (const entry of entries) this.observer.log?.(entry);
    const text = entries.map((entry) => `${formatLogEntry(entry)}\n`).join('');
    const { files } = this.journal.store;
    this.shared ??= files && new SharedLines(files, this.journal.key, basename(places.logFile));
    this.shared?.add(text);
    try {
      if (this.fd === undefined) {
        mkdirSync(places.logDir, { recursive: true, mode: 0o700 });
        this.fd = openSync(places.logFile, 'a', 0o600);
      }
      writeFileSync(this.fd, text);
      // The store's copy may take this file's place at any time.
      if (files) this.closeFile();
    } catch {
      // The journal has all of this, and a step reports a log directory that cannot be written.
    }
  }
}

export function formatLogEntry({ at, level, message }: LogEntry): string {
  return `${new Date(at).toISOString()} ${level.toUpperCase()} ${message}`;
}
