import { fstatSync, ftruncateSync, writeSync } from 'node:fs';
import type { Json } from '../values/json.ts';
import type { SecretMark } from '../values/secrets.ts';
import type { Files } from './files.ts';
import type { ProcessId } from './identity.ts';
import type { Remote } from './launch.ts';

/**
 * What a keeper has noted of one launch. It appends a line for each part: the key before it starts anything, the
 * process of each command, and the result.
 */
export interface SpoolEntry {
  readonly key: string;
  readonly remote?: Remote;
  readonly process?: ProcessId;
  readonly result?: { readonly value: Json; readonly marks: SecretMark[] };
}

export function spoolPath(stem: string, keeper: ProcessId): string {
  return `${stem}.${keeper}`;
}

/** Exists while a keeper that has lost its engine lives on: it has noted every launch that it will ever make. */
export function drainedPath(keepersDir: string, keeper: ProcessId): string {
  return `${keepersDir}/${keeper}.drained`;
}

/** Appends a whole line or throws. A partial write is undone, since the next line's newline could complete it. */
export function appendToSpool(fd: number, part: SpoolEntry): void {
  const line = Buffer.from(`\n${JSON.stringify(part)}\n`);
  let written = 0;
  try {
    while (written < line.length) written += writeSync(fd, line, written);
  } catch (error) {
    if (written > 0) ftruncateSync(fd, fstatSync(fd).size - written);
    throw error;
  }
}

/** Follows a spool that may still be growing. */
export class SpoolReader {
  private readonly entries = new Map<string, SpoolEntry>();
  private offset = 0;

  constructor(
    private readonly files: Files,
    private readonly path: string,
  ) {}

  entry(key: string): SpoolEntry | undefined {
    this.catchUp();
    return this.entries.get(key);
  }

  unfinished(prefix: string): string[] {
    this.catchUp();
    return [...this.entries.values()]
      .filter(({ key, result }) => !result && key.startsWith(prefix))
      .map(({ key }) => key);
  }

  private catchUp(): void {
    const fresh = this.files.read(this.path, { start: this.offset, end: Number.POSITIVE_INFINITY });
    if (!fresh) return;
    const whole = fresh.lastIndexOf('\n') + 1;
    this.offset += whole;
    for (const line of fresh.toString('utf8', 0, whole).split('\n')) {
      const part = parse(line);
      if (part) this.entries.set(part.key, { ...this.entries.get(part.key), ...part });
    }
  }
}

/** A power cut can leave a torn line, which is ignored. */
function parse(line: string): SpoolEntry | undefined {
  try {
    return line ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
