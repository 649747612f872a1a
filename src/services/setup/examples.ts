import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { loadAll } from 'js-yaml';
import type { Program } from '../../runtime/host/host.ts';

export interface Example {
  readonly name: string;
  readonly summary: string;
  readonly text: string;
}

/** The workflows that the build copies from `examples/`, shortest first. */
export function readExamples({ entry }: Program): Example[] {
  const dir = join(dirname(entry), 'examples');
  return readdirSync(dir)
    .map((file): Example => {
      const text = readFileSync(join(dir, file), 'utf8');
      const [{ description }] = loadAll(text) as [{ description: string }];
      return { name: basename(file, '.yaml'), summary: description, text };
    })
    .sort((a, b) => a.text.length - b.text.length);
}
