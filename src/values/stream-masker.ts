import { NeedleSearch, type SearchState } from './needle-search.ts';
import type { Variables } from './scope.ts';
import { MASK, maskedForms } from './secret-forms.ts';

/** Offsets in the whole stream. */
interface ByteRange {
  start: number;
  end: number;
}

/**
 * Masks a stream as `maskText` masks a text, however it is cut into chunks. It holds back only the bytes that could
 * still turn out to be part of a secret, so a log stays live.
 */
export class StreamMasker {
  private readonly needles: Uint8Array[];
  private readonly search: NeedleSearch;
  private readonly mask: Uint8Array;
  private state: SearchState;
  private received = 0;
  /** Everything before this offset has been passed on or masked. */
  private settled = 0;
  /** Secrets found among the held bytes. A longer one may yet swallow them. */
  private found: ByteRange[] = [];

  constructor(secrets: Variables) {
    const encoder = new TextEncoder();
    this.needles = maskedForms(secrets).map((form) => encoder.encode(form.text));
    this.mask = encoder.encode(MASK);
    this.search = new NeedleSearch(this.needles);
    this.state = this.search.start;
  }

  push(chunk: Uint8Array): Uint8Array {
    if (this.needles.length === 0) return chunk;
    const held = this.held();
    let state = this.state;
    for (let index = 0; index < chunk.length; index++) {
      state = this.search.next(state, chunk[index] as number);
      if (state.match) this.note(this.received + index + 1, state.match.length);
    }
    this.state = state;
    this.received += chunk.length;
    return this.release(held, chunk);
  }

  flush(): Uint8Array {
    const held = this.held();
    this.state = this.search.start;
    return this.release(held, new Uint8Array());
  }

  /** The bytes held back are always a prefix of a needle, so they need no buffer. */
  private held(): Uint8Array {
    const open = this.state.unfinished;
    return (open && this.needles[open.needle]?.subarray(0, open.depth)) ?? new Uint8Array();
  }

  private note(end: number, length: number): void {
    let start = end - length;
    for (let last = this.found.at(-1); last && start < last.end; last = this.found.at(-1)) {
      start = Math.min(start, last.start);
      this.found.pop();
    }
    this.found.push({ start, end });
  }

  private release(held: Uint8Array, chunk: Uint8Array): Uint8Array {
    const chunkStart = this.received - chunk.length;
    const heldStart = chunkStart - held.length;
    const pieces: Uint8Array[] = [];
    const passOn = (end: number): void => {
      if (end <= this.settled) return;
      if (this.settled < chunkStart) pieces.push(held.subarray(this.settled - heldStart, end - heldStart));
      if (end > chunkStart) pieces.push(chunk.subarray(Math.max(0, this.settled - chunkStart), end - chunkStart));
      this.settled = end;
    };
    const certain = this.received - this.held().length;
    let done = 0;
    for (const { start, end } of this.found) {
      if (start > certain) break;
      passOn(start);
      // A match that began earlier only extends a mask that is already written.
      if (start === this.settled) pieces.push(this.mask);
      this.settled = end;
      done++;
    }
    this.found.splice(0, done);
    passOn(certain);
    return join(pieces);
  }
}

function join(pieces: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}
