import { type JsonObject, tryParseJson } from '../../values/json.ts';
import type { Variables } from '../../values/scope.ts';
import { maskText } from '../../values/secrets.ts';
import { OutputSink } from '../output-sink.ts';
import type { EventPlan } from '../protocol.ts';
import { EventStream } from '../readers/event-stream.ts';
import type { AgentReport, UsageListener } from '../readers/reader.ts';
import { readOutputFile } from './files.ts';

const USAGE_FILE_BYTES = 2 ** 20;

/** Stands between a coding agent's stdout and the step's. */
export class AgentOutput {
  private readonly events: EventStream;
  private readonly usageFile?: string;
  private activity?: OutputSink;
  private finishedAt?: number;
  /** Hears each of the agent's events, after its reader has. */
  onEvent?: (event: JsonObject) => void;

  constructor({ activityLog, ...reading }: EventPlan, stdout: OutputSink, secrets: Variables, usage?: UsageListener) {
    this.usageFile = reading.usageFile;
    this.activity = new OutputSink({ log: activityLog, copies: [] }, secrets);
    this.events = new EventStream(reading, {
      stdout: (bytes): void => stdout.write(bytes),
      activity: (line): void => this.activity?.write(Buffer.from(line)),
      mask: (text): string => maskText(text, secrets),
      event: (event): void => this.onEvent?.(event),
      usage,
    });
  }

  /** The time since the agent gave its result. Undefined while it works. */
  get finishedForMs(): number | undefined {
    return this.finishedAt === undefined ? undefined : performance.now() - this.finishedAt;
  }

  get hasConversation(): boolean {
    return this.events.hasConversation;
  }

  write(chunk: Buffer): void {
    this.events.write(chunk);
    this.noteProgress();
  }

  note(event: JsonObject): void {
    this.events.note(event);
    this.noteProgress();
  }

  end(): AgentReport | undefined {
    if (this.usageFile) {
      const { outputFile: text } = readOutputFile({ outputFile: { path: this.usageFile, limit: USAGE_FILE_BYTES } });
      this.events.note({ type: 'usage-file', usage: tryParseJson(text ?? '') ?? null });
    }
    const report = this.events.end();
    this.activity?.end();
    this.activity?.close();
    this.activity = undefined;
    return report;
  }

  private noteProgress(): void {
    this.finishedAt = this.events.isFinished ? (this.finishedAt ?? performance.now()) : undefined;
  }
}
