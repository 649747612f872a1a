import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../settings/settings.ts';
import { Failure, hasCode } from '../values/failure.ts';

const ALGORITHM = 'aes-256-gcm';

/** Encrypts a credential for the store, under the `encryption_key` setting or else the data directory's key file. */
export function encrypt(settings: Settings, text: string): string {
  if (!settings.encryptionKey && !existsSync(keyFile(settings))) createKeyFile(keyFile(settings));
  const nonce = randomBytes(12);
  const cipher = createCipheriv(ALGORITHM, keyOf(settings), nonce);
  const data = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
  return [nonce, cipher.getAuthTag(), data].map((part) => part.toString('base64url')).join('.');
}

export function decrypt(settings: Settings, stored: string): string {
  const [nonce, tag, data] = stored.split('.').map((part) => Buffer.from(part, 'base64url')) as [
    Buffer,
    Buffer,
    Buffer,
  ];
  try {
    const decipher = createDecipheriv(ALGORITHM, keyOf(settings), nonce).setAuthTag(tag);
    return Buffer.concat([decipher.update(data), decipher.final()]).toString('utf8');
  } catch {
    const source = settings.encryptionKey ? 'the encryption_key setting' : keyFile(settings);
    throw new Failure(
      `its credentials cannot be decrypted with ${source}; restore the key that they were saved with, or enter them again`,
    );
  }
}

export function keyFile({ paths }: Settings): string {
  return join(paths.data, 'encryption.key');
}

/** The key file's text also works as the setting, so that a second machine can be given the same key. */
function keyOf(settings: Settings): Buffer {
  const text = settings.encryptionKey ?? readFileSync(keyFile(settings), 'utf8');
  return createHash('sha256').update(text.trim()).digest();
}

/** Creates the key file atomically. If two processes race, the first one's key stays. */
function createKeyFile(path: string): void {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  } finally {
    rmSync(draft);
  }
}
