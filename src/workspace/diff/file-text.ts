import { isUtf8 } from 'node:buffer';
import { spellByte } from './invisible-characters.ts';

const SAMPLED_CHARACTERS = 8000;

/** Decodes losslessly, so that different bytes never read the same: a BOM stays, and invalid bytes are spelled out. */
export function exactText(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[\x80-\xff]+/g, (letters) => {
    const run = Buffer.from(letters, 'latin1');
    return isUtf8(run) ? run.toString() : Array.from(run, spellByte).join('');
  });
}

/** Whether a file is worth showing as lines: it has no NUL, or it is a script, or it is text apart from its NULs. */
export function readsAsText(content: string): boolean {
  if (!content.includes('\0') || content.startsWith('#!')) return true;
  const sample = content.replaceAll('\0', '').slice(0, SAMPLED_CHARACTERS);
  const odd = sample.match(/[^\P{Cc}\t\n\r]|\ufffd/gu)?.length ?? 0;
  return odd < sample.length / 50;
}
