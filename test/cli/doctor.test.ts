import { symlinkSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { StandInGitHub } from '../../src/forge/github.fixture.ts';
import { test } from '../support/sandbox.ts';

/** Runs it with nothing on PATH but the test's own programs. */
async function doctor(box, cwd, env = {}) {
  const { stdout, code: exitCode } = await box.run(['doctor', '--json'], {
    cwd,
    env: { PATH: box.path('bin'), ...env },
  });
  const found = JSON.parse(stdout).checks.map(({ name, status, message }) => [name, `${status}: ${message}`]);
  return { exitCode, ...Object.fromEntries(found) };
}

test('doctor names each thing that is missing with its remedy, and is content once they are mended', async ({
  box,
}) => {
  const cwd = box.repository({ '.reprise/lessons/tabs.txt': 'Use tabs.' });
  box.program('codex', 'exit 1');
  symlinkSync(process.execPath, box.path('bin/node'));
  expect(await doctor(box, cwd)).toMatchObject({ exitCode: 1, git: expect.stringMatching(/^problem: .*install git/) });

  symlinkSync(box.sh('command -v git'), box.path('bin/git'));
  const github = new StandInGitHub();
  await github.listen();
  onTestFinished(() => github.close());
  box.sh(`cd repo; git config user.name ''; git remote add origin http://${github.host}/team/shop.git`);
  const nobody = { GIT_AUTHOR_NAME: '', GH_HOST: github.host };
  expect(await doctor(box, cwd, nobody)).toMatchObject({
    exitCode: 1,
    git: expect.stringMatching(/^ok: version \d/),
    identity: expect.stringMatching(/^problem: .*git config --global user.name/),
    agents: expect.stringMatching(/^problem: .*codex --version` fails; install it again with/),
    workflow: expect.stringMatching(/^warning: no test command.*reprise init --check COMMAND/),
    lessons: expect.stringMatching(/^warning: .*tabs.txt.*\.md/),
    forge: expect.stringMatching(/^warning: .*gh auth login/),
    ...(process.platform === 'linux' && { sandbox: expect.stringMatching(/^problem: .*apt install bubblewrap/) }),
  });

  box.write('repo/Makefile', 'test:\n\ttrue\n');
  box.sh('cd repo; git config user.name Tester; git mv .reprise/lessons/tabs.txt .reprise/lessons/tabs.md');
  box.sh('cd repo; git add .; git commit -qm more');
  box.program('claude', `echo "$*" >> <root>/asked; echo '2.1.0 (Claude Code)'`);
  for (const name of ['bwrap', 'socat']) box.program(name, 'exit 0');
  expect(await doctor(box, cwd, { GH_HOST: github.host, GH_ENTERPRISE_TOKEN: 'from-gh' })).toMatchObject({
    exitCode: 0,
    identity: expect.stringMatching(/^ok: .+ <.+>$/),
    agents: expect.stringMatching(/^warning: claude 2.1.0; .*codex/),
    workflow: 'ok: the built-in one, which checks with make test',
    lessons: 'ok: 1 in .reprise/lessons',
    forge: 'ok: your login may push',
  });
  expect(box.lines('asked')).toEqual(['--version']);

  const { stdout } = await box.fails(['doctor'], { env: { PATH: box.path('bin') } });
  expect(stdout).toMatch(/✓ git .*\n✗ repository .* is not part of a git repository/);
});
