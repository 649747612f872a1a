import { isObject, type JsonObject, tryParseJson } from '../../values/json.ts';
import { CommandList, commandIn } from './command-list.ts';
import type { AgentReport, EventReader, Listener, UsageListener } from './reader.ts';
import { type ReaderConfig, readers } from './table.ts';
import { ToolTimes } from './tool-times.ts';

interface EventSinks {
  /** The step's stdout: the final reply, and whatever is not an event. */
  stdout(bytes: Uint8Array): void;
  /** One line, with its line break. */
  activity(line: string): void;
  mask(text: string): string;
  event?(event: JsonObject): void;
  readonly usage?: UsageListener;
}

const MAX_EVENT_MIB = 8;
const MAX_DENIALS = 20;
const MAX_LENGTH = { says: 4000, other: 300 };
const [NEWLINE, BRACE] = [0x0a, 0x7b];

/** Splits a coding agent's stdout into its reply, its activity and a report. It buffers at most one line. */
export class EventStream {
  private readonly reader: EventReader;
  private readonly denials = new Set<string>();
  private readonly commands = new CommandList();
  private readonly tools?: ToolTimes;
  private isRecognised = false;
  /** What becomes of the rest of the present line. */
  private line: 'not-begun' | 'held' | 'passed' | 'dropped' = 'not-begun';
  private held: Uint8Array[] = [];
  private heldSize = 0;
  private ended?: { readonly report?: AgentReport };

  constructor(
    private readonly reading: ReaderConfig,
    private readonly outlets: EventSinks,
  ) {
    this.tools = reading.timesTools ? new ToolTimes() : undefined;
    const listener: Listener = {
      tools: this.tools,
      activity: (kind, text): void => this.show(kind, text),
      usage: outlets.usage,
      ran: (command): void => this.commands.add(this.shorten(command)),
      denied: (text): void => {
        const denial = this.shorten(text);
        this.commands.remove(commandIn(denial) ?? denial);
        if (!this.denials.has(denial)) this.show('denied', text);
        if (this.denials.size < MAX_DENIALS) this.denials.add(denial);
      },
    };
    this.reader = readers[reading.reader](listener, reading);
  }

  get isFinished(): boolean {
    return !this.ended && this.reader.isFinished();
  }

  get hasConversation(): boolean {
    return Boolean(this.reader.conclude().conversation);
  }

  write(chunk: Buffer): void {
    // Output after the end comes from background processes, and is passed through.
    if (this.ended) {
      this.outlets.stdout(chunk);
      return;
    }
    if (this.reading.keepsEvents) this.outlets.stdout(chunk);
    this.reader.readText?.(chunk);
    for (let start = 0; start < chunk.length; ) {
      if (this.line === 'not-begun') this.line = chunk[start] === BRACE ? 'held' : 'passed';
      // Pass plain lines through together, up to the next line that might be an event.
      const end = chunk.indexOf(this.line === 'passed' ? '\n{' : '\n', start) + 1 || chunk.length;
      this.take(chunk.subarray(start, end));
      if (chunk[end - 1] === NEWLINE) this.endLine();
      start = end;
    }
  }

  /** Reads an event that did not come through stdout. */
  note(event: JsonObject): void {
    this.isRecognised ||= this.reader.recognises(event);
    if (!this.ended) this.reader.read(event);
  }

  /** Ends the stream and prints the reply, once. Returns no report if the output was not an event stream. */
  end(): AgentReport | undefined {
    if (!this.ended) {
      this.endLine();
      this.ended = { report: this.isRecognised || this.reader.readText ? this.conclude() : undefined };
    }
    return this.ended.report;
  }

  private conclude(): AgentReport {
    const { reply, failure: reason, ...report } = this.reader.conclude();
    const failure = reason && this.shorten(reason);
    const tools = this.tools?.calls;
    if (this.reading.keepsEvents) return { failure, unavailable: report.unavailable, denials: [], tools };
    if (reply) this.outlets.stdout(Buffer.from(reply));
    return { ...report, failure, denials: [...this.denials], commands: this.commands.sample, tools };
  }

  private passOn(bytes: Uint8Array): void {
    if (!this.reading.keepsEvents) this.outlets.stdout(bytes);
  }

  private take(piece: Uint8Array): void {
    if (this.line === 'passed') this.passOn(piece);
    if (this.line !== 'held') return;
    this.held.push(piece);
    this.heldSize += piece.length;
    if (this.heldSize <= MAX_EVENT_MIB * 1024 * 1024) return;
    const bytes = this.release();
    this.line = this.isRecognised ? 'dropped' : 'passed';
    if (this.isRecognised) this.show('note', `an event of more than ${MAX_EVENT_MIB} MiB was skipped`);
    else this.passOn(bytes);
  }

  private endLine(): void {
    const wasHeld = this.line === 'held';
    this.line = 'not-begun';
    if (!wasHeld) return;
    const bytes = this.release();
    const event = tryParseJson(bytes.toString());
    this.isRecognised ||= isObject(event) && this.reader.recognises(event);
    if (!this.isRecognised) this.passOn(bytes);
    if (!this.isRecognised || !isObject(event)) return;
    this.reader.read(event);
    this.outlets.event?.(event);
  }

  private release(): Buffer {
    const bytes = Buffer.concat(this.held);
    this.held = [];
    this.heldSize = 0;
    return bytes;
  }

  private show(kind: string, text: string): void {
    if (kind === 'tool') this.outlets.usage?.calledTool();
    const line = this.shorten(text, kind === 'says' ? MAX_LENGTH.says : MAX_LENGTH.other);
    if (kind === 'tool') this.commands.add(commandIn(line));
    if (line && !this.reading.keepsEvents) this.outlets.activity(`${kind}: ${line}\n`);
  }

  /** Masks a text and shortens it to one line, with no control characters. */
  private shorten(text: string, limit = MAX_LENGTH.other): string {
    const masked = this.outlets.mask(text);
    const line = masked
      .slice(0, limit)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim();
    return masked.length > limit ? `${line}...` : line;
  }
}
