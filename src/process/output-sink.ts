import { closeSync, fstatSync, ftruncateSync, openSync, writeFileSync } from 'node:fs';
import { messageOf } from '../values/failure.ts';
import type { Variables } from '../values/scope.ts';
import { StreamMasker } from '../values/stream-masker.ts';

/** Where one stream of a step goes. */
export interface StreamPlan {
  /** None for a stream that is discarded. */
  readonly log?: string;
  readonly copies: readonly string[];
  /** Keeps the stream in memory too, as it was written, up to this many bytes. */
  readonly captureLimit?: number;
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
  private readonly log?: number;
  private readonly copies: { readonly fd: number; readonly sizeBefore: number }[] = [];
  private captured?: Uint8Array[];
  private size = 0;
  private tail = Buffer.alloc(0);
  private error?: string;

  constructor(
    private readonly plan: StreamPlan,
    secrets: Variables,
  ) {
    this.masker = secrets.size > 0 ? new StreamMasker(secrets) : undefined;
    this.captured = plan.captureLimit === undefined ? undefined : [];
    try {
      if (plan.log) this.log = openSync(plan.log, 'a', 0o600);
      for (const path of plan.copies) {
        const fd = openSync(path, 'a', 0o600);
        this.copies.push({ fd, sizeBefore: fstatSync(fd).size });
      }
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
    for (const { fd, sizeBefore } of takesBackCopies ? this.copies : []) {
      if (fstatSync(fd).isFile()) ftruncateSync(fd, sizeBefore);
    }
    for (const { fd } of this.copies.splice(0)) closeSync(fd);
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
    for (const { fd } of this.copies.splice(0)) closeSync(fd);
    if (this.log !== undefined) closeSync(this.log);
  }

  private store(bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    this.tail = Buffer.concat([this.tail, bytes.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
    try {
      if (this.log !== undefined) writeFileSync(this.log, bytes);
      for (const { fd } of this.copies) writeFileSync(fd, bytes);
    } catch (error) {
      this.error ??= `could not store the step's output: ${messageOf(error)}`;
    }
  }
}
