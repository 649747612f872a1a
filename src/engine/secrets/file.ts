import { resolve } from 'node:path';
import { Failure } from '../../values/failure.ts';
import type { SecretSource } from '../../workflow/workflow.ts';
import { readFirstFile } from '../first-file.ts';
import type { SecretPlace } from './provider.ts';

/** The whole file, with its final line break if it has one. */
export function readFileSecret({ key }: SecretSource, { dirs }: SecretPlace): string {
  const file = readFirstFile(key, dirs);
  if (file) return file.text;
  const tried = [...new Set(dirs.map((dir) => resolve(dir, key)))].filter((path) => path !== key);
  throw new Failure(`secret file not found: ${key}${tried.length > 0 ? ` (tried ${tried.join(', ')})` : ''}`);
}
