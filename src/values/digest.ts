import { sha1 } from '@noble/hashes/legacy.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

/** Of a text's UTF-8, in hex. For the short texts of every run, this is done before `node:crypto` would have loaded. */
export function digest(algorithm: 'sha1' | 'sha256', text: string): string {
  return bytesToHex((algorithm === 'sha1' ? sha1 : sha256)(utf8ToBytes(text)));
}
