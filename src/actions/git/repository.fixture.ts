import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { emptyScope } from '../../values/scope.ts';
import { temporaryDirectory } from '../attempt.fixture.ts';
import { plant } from '../running.fixture.ts';

/** A home directory with a repository `app` in it: one commit, of the file `a`, on `main`. */
export function testRepository() {
  const config = '[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n';
  const home = plant(temporaryDirectory(), { '.gitconfig': config, 'app/a': 'one' });
  const root = join(home, 'app');
  const env = {
    PATH: `${home}/bin:${process.env.PATH}`,
    HOME: home,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CEILING_DIRECTORIES: home,
  };
  /** Runs shell commands in `app`. */
  const sh = (script: string) =>
    execFileSync('sh', ['-ec', script], { cwd: root, env, stdio: 'pipe' }).toString().trim();
  const script = (path: string, body: string) => {
    plant(home, { [path]: `#!/bin/sh\n${body}\n` });
    chmodSync(join(home, path), 0o755);
  };
  sh('git init -q; git add a; git commit -qm one');
  return { home, root, env, sh, script, scope: { ...emptyScope, inherited: new Map(Object.entries(env)) } };
}
