import { messageOf } from '../values/failure.ts';
import type { Variables } from '../values/scope.ts';
import { StreamMasker } from '../values/stream-masker.ts';
import { type Appender, diskFiles } from './files.ts';

/** Where one stream of a step goes. */
export interface StreamPlan {
  /** None for a stream that is discarded. */
  readonly log?: string;
  readonly copies: readonly string[];
  /** Keeps the stream in memory too, as it was written, up to this many bytes. */
  readonly captureLimit?: number;
  /** How much of its end to report. A kilobyte by default. */
  readonly tailBytes?: number;
}

export interface StreamOutcome {
  readonly tail: string;
  readonly captured?: string;
  readonly overflowed: boolean;
  /** Why some of it could not be stored. */
  readonly error?: string;
}

const TAIL_BYTES = 1024;

/** The one way from a step's output to a file. Nothing passes it unmasked. */
export class OutputSink {
  private readonly masker?: StreamMasker;
  private readonly log?: Appender;
  private readonly copies: Appender[] = [];
  private captured?: Uint8Array[];
  private size = 0;
  private tail = Buffer.alloc(0);
  private error?: string;

  constructor(
    private readonly plan: StreamPlan,
    secrets: Variables,
    files = diskFiles,
  ) {
    this.masker = secrets.size > 0 ? new StreamMasker(secrets) : undefined;
    this.captured = plan.captureLimit === undefined ? undefined : [];
    try {
      if (plan.log) this.log = files.append(plan.log);
      for (const path of plan.copies) this.copies.push(files.append(path));
    } catch (error) {
      this.close();
      throw error;
    }
  }

  write(chunk: Uint8Array): void {
    this.size += chunk.length;
    if (this.size > (this.plan.captureLimit ?? 0)) this.captured = undefined;
    this.captured?.push(chunk);
    this.store(this.masker?.push(chunk) ?? chunk);
  }

  /** Ends the step's own output. What background processes write later still reaches the log. */
  finish({ takesBackCopies = false } = {}): StreamOutcome {
    if (takesBackCopies) for (const copy of this.copies) copy.takeBack();
    for (const copy of this.copies.splice(0)) copy.close();
    const captured = this.captured && Buffer.concat(this.captured).toString();
    this.captured = undefined;
    const overflowed = this.size > (this.plan.captureLimit ?? Number.POSITIVE_INFINITY);
    return { tail: this.tail.toString(), captured, overflowed, error: this.error };
  }

  /** Nothing more will come, so what was held back in case it began a secret can go out. */
  end(): void {
    if (this.masker) this.store(this.masker.flush());
  }

  close(): void {
    for (const copy of this.copies.splice(0)) copy.close();
    this.log?.close();
  }

  private store(bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    const { tailBytes = TAIL_BYTES } = this.plan;
    this.tail = Buffer.concat([this.tail, bytes.subarray(-tailBytes)]).subarray(-tailBytes);
    try {
      this.log?.write(bytes);
      for (const copy of this.copies) copy.write(bytes);
    } catch (error) {
      this.error ??= `could not store the step's output: ${messageOf(error)}`;
    }
  }
}
