import { existsSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { diskFiles } from '../../process/files.ts';
import { removeDirectories } from './remove.ts';

test("a view that is written while its run's directory is being removed goes with it", async () => {
  const dir = mkdtempSync(join(tmpdir(), 'reprise-remove-'));
  const deep = join(dir, 'work/a/b/c');
  mkdirSync(deep, { recursive: true });
  writeFileSync(join(deep, 'file'), '');
  const removing = removeDirectories({ store: {}, files: diskFiles }, [dir]);
  while (existsSync(join(deep, 'file'))) await nextTurn();
  expect(readdirSync(dir)).toEqual(['work']);
  writeFileSync(join(dir, 'view.json'), '{}');
  await removing;
  expect(existsSync(dir)).toBe(false);
});
