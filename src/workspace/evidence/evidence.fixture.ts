import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { type EvidenceRequest, recordEvidence } from './record-evidence.ts';

/** A scratch directory with an awkward name and a home of its own. */
export function sandbox() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'évidence: a b-')));
  const at = (path: string) => join(root, path);
  const write = (path: string, content: string | Uint8Array, mode = 0o644) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content, { mode });
  };
  write('home/.gitconfig', '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n');
  vi.stubEnv('HOME', at('home'));
  const env = { PATH: process.env.PATH, HOME: at('home') };
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true, force: true });
  });
  const dir = at('data/evidence');
  return {
    at,
    dir,
    write,
    sh: (script: string) =>
      execFileSync('sh', ['-ec', script], { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }).trim(),
    record: (request: Partial<EvidenceRequest>) =>
      recordEvidence({
        dir,
        artifactsDir: at('artifacts'),
        paths: [],
        secrets: new Map(),
        checkouts: [],
        signal: new AbortController().signal,
        ...request,
      }),
  };
}
