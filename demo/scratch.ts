import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dump } from 'js-yaml';

export const STAND_IN = 'stand-in';

export interface Scratch {
  readonly home: string;
  readonly repository: string;
}

/** A new directory with the sample repository, and a home that knows the scripted agent. */
export function makeScratch(): Scratch {
  const dir = mkdtempSync(join(tmpdir(), 'reprise-demo-'));
  const repository = join(dir, 'sample');
  cpSync(join(import.meta.dirname, 'sample'), repository, { recursive: true });
  const git = (...args: string[]): unknown => execFileSync('git', args, { cwd: repository, stdio: 'pipe' });
  git('init', '--initial-branch', 'main');
  // The sample has to commit whatever the user's own settings for git are.
  git('config', 'user.name', 'Reprise demo');
  git('config', 'user.email', 'demo@example.com');
  git('config', 'commit.gpgsign', 'false');
  git('config', 'core.hooksPath', '.git/hooks');
  git('add', '.');
  git('commit', '--message', 'Add slugify');

  const home = join(dir, 'home');
  mkdirSync(home);
  const harnesses = { [STAND_IN]: { binary: join(import.meta.dirname, 'stand-in.sh') } };
  writeFileSync(join(home, 'base.yaml'), dump({ harnesses }));
  return { home, repository };
}
