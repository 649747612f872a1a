import type { Variables } from '../../values/scope.ts';
import { secretForms } from '../../values/secret-forms.ts';

/** Finds a run's secrets in bytes that come a piece at a time. */
export class SecretSearch {
  private readonly needles: Buffer[];
  /** Pieces must overlap by this much for no secret to fall between them. */
  readonly margin: number;

  constructor(secrets: Variables) {
    this.needles = secretForms(secrets).map(({ text }) => Buffer.from(text));
    this.margin = Math.max(0, ...this.needles.map(({ length }) => length));
  }

  finds(bytes: Buffer): boolean {
    return this.needles.some((needle) => bytes.includes(needle));
  }

  async findsIn(stream: AsyncIterable<Buffer>): Promise<boolean> {
    if (this.needles.length === 0) return false;
    let window = Buffer.alloc(0);
    for await (const piece of stream) {
      window = Buffer.concat([window.subarray(-this.margin), piece]);
      if (this.finds(window)) return true;
    }
    return false;
  }

  /** Overwrites each secret with as many stars, because the journal holds offsets into logs. */
  blanked(bytes: Buffer): Buffer {
    if (!this.finds(bytes)) return bytes;
    const copy = Buffer.from(bytes);
    for (const needle of this.needles) {
      for (let at = bytes.indexOf(needle); at >= 0; at = bytes.indexOf(needle, at + 1))
        copy.fill('*', at, at + needle.length);
    }
    return copy;
  }
}
