import { isObject, type JsonObject } from '../../values/json.ts';
import type { AgentReport, Reader } from './reader.ts';
import { type ReaderName, readers } from './table.ts';

export interface EventOutlets {
  /** The step's stdout: the final reply, and whatever is not an event. */
  stdout(bytes: Uint8Array): void;
  /** One line, with its line break. */
  activity(line: string): void;
  mask(text: string): string;
}

const MAX_EVENT_MIB = 8;
const MAX_DENIALS = 20;
const MAX_LENGTH = { says: 4000, other: 300 };
const [NEWLINE, BRACE] = [0x0a, 0x7b];

/** Splits a coding agent's stdout into its reply, its activity and a report. It holds one line at most. */
export class EventStream {
  private readonly reader: Reader;
  private readonly denials = new Set<string>();
  private isRecognised = false;
  /** What becomes of the rest of the present line. */
  private line: 'not-begun' | 'held' | 'passed' | 'dropped' = 'not-begun';
  private held: Uint8Array[] = [];
  private heldSize = 0;
  private ended?: { readonly report?: AgentReport };

  constructor(
    name: ReaderName,
    private readonly outlets: EventOutlets,
  ) {
    this.reader = readers[name]({
      activity: (kind, text): void => this.show(kind, text),
      denied: (text): void => {
        const denial = this.shorten(text);
        if (!this.denials.has(denial)) this.show('denied', text);
        if (this.denials.size < MAX_DENIALS) this.denials.add(denial);
      },
    });
  }

  write(chunk: Buffer): void {
    // What background processes print after the end is theirs.
    if (this.ended) {
      this.outlets.stdout(chunk);
      return;
    }
    for (let start = 0; start < chunk.length; ) {
      if (this.line === 'not-begun') this.line = chunk[start] === BRACE ? 'held' : 'passed';
      // Plain lines go on together, as far as the next that might be an event.
      const end = chunk.indexOf(this.line === 'passed' ? '\n{' : '\n', start) + 1 || chunk.length;
      this.take(chunk.subarray(start, end));
      if (chunk[end - 1] === NEWLINE) this.endLine();
      start = end;
    }
  }

  /** Prints the reply, the first time. There is no report of output that was no event stream. */
  end(): AgentReport | undefined {
    if (!this.ended) {
      this.endLine();
      this.ended = { report: this.isRecognised ? this.conclude() : undefined };
    }
    return this.ended.report;
  }

  private conclude(): AgentReport {
    const { reply, failure, ...report } = this.reader.conclude();
    if (reply) this.outlets.stdout(Buffer.from(reply));
    return { ...report, failure: failure && this.shorten(failure), denials: [...this.denials] };
  }

  private take(piece: Uint8Array): void {
    if (this.line === 'passed') this.outlets.stdout(piece);
    if (this.line !== 'held') return;
    this.held.push(piece);
    this.heldSize += piece.length;
    if (this.heldSize <= MAX_EVENT_MIB * 1024 * 1024) return;
    const bytes = this.release();
    this.line = this.isRecognised ? 'dropped' : 'passed';
    if (this.isRecognised) this.show('note', `an event of more than ${MAX_EVENT_MIB} MiB was skipped`);
    else this.outlets.stdout(bytes);
  }

  private endLine(): void {
    const wasHeld = this.line === 'held';
    this.line = 'not-begun';
    if (!wasHeld) return;
    const bytes = this.release();
    const event = parse(bytes);
    this.isRecognised ||= event !== undefined && this.reader.recognises(event);
    if (!this.isRecognised) this.outlets.stdout(bytes);
    else if (event) this.reader.read(event);
  }

  private release(): Buffer {
    const bytes = Buffer.concat(this.held);
    this.held = [];
    this.heldSize = 0;
    return bytes;
  }

  private show(kind: string, text: string): void {
    const line = this.shorten(text, kind === 'says' ? MAX_LENGTH.says : MAX_LENGTH.other);
    if (line) this.outlets.activity(`${kind}: ${line}\n`);
  }

  /** One line, in which nothing can steer a terminal. */
  private shorten(text: string, limit = MAX_LENGTH.other): string {
    const masked = this.outlets.mask(text);
    const line = masked
      .slice(0, limit)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim();
    return masked.length > limit ? `${line}...` : line;
  }
}

function parse(bytes: Buffer): JsonObject | undefined {
  try {
    const value = JSON.parse(bytes.toString());
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
