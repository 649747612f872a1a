import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dump } from 'js-yaml';

export const WORKFLOW = 'slugify';

interface Agent {
  /** The workflow's root keys that choose it. */
  readonly keys: object;
  /** The variable from which it takes an API key, when the user has no login for it. */
  readonly keyVariable?: string;
}

const artifacts = '${context.paths.artifacts_dir}';

export const agents: Readonly<Record<string, Agent>> = {
  'stand-in': {
    keys: {
      harnesses: { 'stand-in': { binary: join(import.meta.dirname, 'stand-in.sh') } },
      harness: { provider: 'stand-in' },
    },
  },
  claude: {
    keys: {
      harness: {
        provider: 'claude',
        permission_mode: 'acceptEdits',
        allowed_tools: 'Bash(node --test)',
        add_dir: artifacts,
      },
    },
    keyVariable: 'ANTHROPIC_API_KEY',
  },
  codex: { keys: { harness: { provider: 'codex', sandbox: 'workspace-write' } }, keyVariable: 'CODEX_API_KEY' },
};

export interface Scratch {
  readonly home: string;
  readonly repository: string;
  readonly workflow: string;
}

/** A new directory with the sample repository, and a home that holds the workflow. */
export function makeScratch({ keys, keyVariable }: Agent): Scratch {
  const dir = mkdtempSync(join(tmpdir(), 'reprise-demo-'));
  const repository = join(dir, 'sample');
  cpSync(join(import.meta.dirname, 'sample'), repository, { recursive: true });
  const git = (...args: string[]): unknown => execFileSync('git', args, { cwd: repository, stdio: 'pipe' });
  git('init');
  // The sample has to commit whatever the user's own settings for git are.
  git('config', 'user.name', 'Reprise demo');
  git('config', 'user.email', 'demo@example.com');
  git('config', 'commit.gpgsign', 'false');
  git('config', 'core.hooksPath', '.git/hooks');
  git('add', '.');
  git('commit', '--message', 'Describe slugify and test it');

  const secrets =
    keyVariable && process.env[keyVariable]
      ? { secrets: [{ name: keyVariable, provider: 'env', key: keyVariable }] }
      : {};
  const home = join(dir, 'home');
  const workflow = join(home, 'dags', `${WORKFLOW}.yaml`);
  mkdirSync(join(home, 'dags'), { recursive: true });
  writeFileSync(
    workflow,
    `${readFileSync(join(import.meta.dirname, 'workflow.yaml'), 'utf8')}\n${dump({ ...keys, ...secrets })}`,
  );
  return { home, repository, workflow };
}
