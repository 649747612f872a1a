import { sha1 } from '@noble/hashes/legacy.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

/** Hashes `text` to hex. On the short texts of a typical run, pure JavaScript beats loading `node:crypto`. */
export function digest(algorithm: 'sha1' | 'sha256', text: string): string {
  return bytesToHex((algorithm === 'sha1' ? sha1 : sha256)(utf8ToBytes(text)));
}
