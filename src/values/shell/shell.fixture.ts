import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Scope } from '../scope.ts';
import { insertIntoShell } from './insert.ts';

/** Runs text under a real shell, in an empty directory. `files` is what it left there. */
export async function runInShell(shell: string, text: string, scope: Scope) {
  const inserted = await insertIntoShell(text, scope, { oneLine: false });
  const cwd = mkdtempSync(join(tmpdir(), 'reprise-shell-'));
  try {
    const env = {
      PATH: process.env.PATH,
      HOME: '/home/me',
      ...Object.fromEntries([...scope.variables, ...inserted.values]),
    };
    const { stdout, stderr, error } = spawnSync(shell, ['-c', inserted.text], {
      cwd,
      env,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    if (error) throw error;
    return { stdout, stderr, files: readdirSync(cwd) };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
