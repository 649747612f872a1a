import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { expect } from 'vitest';
import { overStdio } from '../mcp/client.ts';
import { runs } from '../scheduler/scheduler.ts';
import { eventually, test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';
import { shiftedClock } from '../support/shifted-clock.ts';
import { init, result, says } from '../usage/stand-in.ts';
import { onTerminal } from './terminal.ts';

const MENU = '[q] decide later: ';
const OUTSIDE = ['--no-sandbox', '--check', 'sh test.sh'];

/** A repository whose test fails until app.txt says `fixed`, and a `claude` that runs `work`. */
function project(box, work, files = {}) {
  const test = 'grep -q fixed app.txt || { echo "app.txt is broken"; exit 1; }';
  const cwd = box.repository({ 'app.txt': 'broken\n', 'test.sh': test, ...files }, 'my shop');
  box.program(
    'claude',
    `id=talk; printf '%s\\n' "$@" >> <root>/calls\n${init}\n${work}\n${says('Done.')}\n${result()}`,
  );
  return { cwd, git: (words) => box.sh(`git -C 'my shop' ${words}`) };
}

test('at a terminal: a red baseline, a failed attempt, a push-back and the landing, with the task as text', async ({
  box,
}) => {
  const work = `case "$*" in *'Add a note'*) echo note > note.txt ;; *'Failed Check'*) echo fixed > app.txt ;; *) echo almost > app.txt ;; esac
echo "\${DB_HOST:-}" >> <root>/seen`;
  const { cwd, git } = project(box, work, { '.gitignore': '.env\n' });
  box.write('my shop/draft.txt', 'mine');
  box.write('my shop/.env', 'DB_HOST=production');
  const task = `/clear "$(touch ${box.path('run')})" \${params.task}`;
  const terminal = onTerminal(box, ['do', task, '--no-sandbox'], { cwd, env: { PAGER: 'cat' } });

  await terminal.shows('No test command was found');
  await terminal.answers('> ', 'sh test.sh && test -z "$DB_HOST"\r');
  await terminal.shows('Your uncommitted edits are not in the workspace: draft.txt');
  await terminal.shows('fails before any change\n    app.txt is broken');
  await terminal.shows('[f] have the agent fix it');
  expect(box.exists('calls')).toBe(false);
  await terminal.answers(MENU, 'f');
  for (const text of ['says: Done.', ' fails\n', 'claude, attempt 2', ' passes\n', '+fixed'])
    await terminal.shows(text);
  await terminal.answers(MENU, 'r');
  await terminal.answers('> ', 'Add a note\r\r');
  await terminal.shows('+note');
  await terminal.answers(MENU, 'c');
  expect(await terminal.exitCode()).toBe(0);

  expect(terminal.text).toContain(`Landed ${git('rev-parse HEAD').slice(0, 12)} on main.`);
  expect(git('show --name-only --format=')).toBe('app.txt\nnote.txt');
  expect(git('log -1 --format=%B')).toContain(`${task}\n`);
  expect(git('status --short')).toBe('?? draft.txt');
  expect(box.read('calls')).toContain(`-p\n ${task}\n`);
  expect(box.read('calls')).toContain('--permission-mode\nacceptEdits\n');
  expect([box.exists('run'), box.lines('seen')]).toEqual([false, []]);
});

test('an ignored failure holds at landing, and Ctrl-C loses nothing', async ({ box }) => {
  const work = 'echo note > note.txt; [ -e <root>/started ] || { touch <root>/started; sleep 60; }';
  const { cwd, git } = project(box, work);
  const terminal = onTerminal(box, ['do', 'Add a note', '-r', 'r', ...OUTSIDE], { cwd });
  await terminal.answers(MENU, 'i');
  await eventually('the agent', () => box.exists('started'));
  await terminal.answers('claude', '\x03');
  expect(await terminal.exitCode()).toBe(1);
  expect(terminal.text).toContain('The work is on the branch reprise/do/r. To go on:\n  reprise retry do:r\n');
  expect(git('show reprise/do/r:note.txt')).toBe('note');
  expect(box.read('calls')).toContain('known to fail, and need not pass');

  await box.succeeds(['retry', 'do:r']);
  await box.succeeds(['human-task', 'complete', '--step', 'review', 'do:r']);
  await box.reaches('succeeded', 'do');
  expect(git('show --name-only --format=%s')).toBe('Add a note\n\nnote.txt');
});

test('a run goes on after a decision while another works, and after its terminal has closed', async ({ box }) => {
  const work = `case "$*" in *Slow*) touch <root>/started; until [ -e <root>/go ]; do sleep 0.05; done; echo b > b.txt ;; *) echo a > a.txt ;; esac`;
  const { cwd, git } = project(box, work, { 'app.txt': 'fixed\n' });
  const slow = box.spawn(['do', 'Slow', '-r', 'slow', '--land', 'none', ...OUTSIDE], { cwd });
  await eventually('the slow agent', () => box.exists('started'));

  const { api } = await serving(box);
  const body = { task: 'Añade el quick file', repository: cwd, checks: ['sh test.sh'], sandbox: false };
  const start = async () => (await api.send('POST', '/do', body, { 'Idempotency-Key': 'k' })).body;
  const { dagRunId } = await start();
  expect(dagRunId).toMatch(/^anade-el-quick-file-\w{6}$/);
  expect((await start()).dagRunId).toBe(dagRunId);
  await api.until('waiting', `/dag-runs/do/${dagRunId}`);
  await api.post(`/dag-runs/do/${dagRunId}/human-tasks/review/complete`);
  await api.until('succeeded', `/dag-runs/do/${dagRunId}`);
  expect(git('show main:a.txt')).toBe('a');

  slow.child.kill('SIGHUP');
  await slow.ended;
  box.write('go', '');
  await api.until('waiting', '/dag-runs/do/slow');
  expect(git('show reprise/do/slow:b.txt')).toBe('b');
  expect(box.lines('calls').filter((line) => line === '-p')).toHaveLength(2);
});

test("an agent's key reaches that agent, and no set-up, check, hook or critic", async ({ box }) => {
  const note = (who) => `echo ${who} $(env | grep -o '^[A-Z]*_API_KEY') >> ${box.path('seen')}`;
  const { cwd } = project(box, `${note('claude')}; echo fixed > app.txt; echo "$ANTHROPIC_API_KEY" >&2`);
  const verdict = { type: 'item.completed', item: { type: 'agent_message', text: '{"accepted":true,"findings":[]}' } };
  box.program('codex', `${note('codex')}; echo '${JSON.stringify(verdict)}'; echo '{"type":"turn.completed"}'`);
  box.write('my shop/.git/hooks/pre-commit', note('hook'), 0o755);
  const flags = ['--no-sandbox', '--critic', 'codex', '--setup', note('setup'), '--check', note('check')];
  const env = { ANTHROPIC_API_KEY: 'made-up-anthropic-key', CODEX_API_KEY: 'made-up-codex-key' };

  await box.succeeds(['do', 'Fix it', ...flags], { cwd, env });
  expect(box.lines('seen')).toEqual([
    'setup',
    'check',
    'claude ANTHROPIC_API_KEY',
    'hook',
    'check',
    'codex CODEX_API_KEY',
  ]);
  expect(box.storedWith('made-up-anthropic-key')).toEqual([]);
});

test('it names the flag for what it cannot tell, and starts nothing', async ({ box }) => {
  expect((await box.fails(['do', 'Fix it'])).stderr).toContain('is not part of a git repository');
  const cwd = box.repository({ 'package.json': '{}', 'yarn.lock': '', 'pnpm-lock.yaml': '' });
  box.program('bwrap', 'echo "no namespaces" >&2; exit 1');
  const { stderr } = await box.fails(['do', 'Fix it'], { cwd, env: { PATH: `${box.path('bin')}:/usr/bin:/bin` } });
  expect(stderr).toMatch(
    /no coding agent.*--agent\n.*several package managers.*--setup.*\n.*--check.*\n.*sandbox.*--no-sandbox\n$/s,
  );
  expect((await box.fails(['do', '- Fix it', '--critic', 'qwen'], { cwd })).stderr).toContain('qwen is not on PATH');
  box.sh(`git -C ${cwd} checkout -q --detach`);
  expect((await box.fails(['do', 'Fix it'], { cwd })).stderr).toContain('has a detached HEAD');
  expect(box.exists('home/reprise/data/runs')).toBe(false);
});

test("--print gives the README's workflow, which a repository can make its own", async ({ box }) => {
  const manifest = '\uFEFF{"scripts": {"test": "node --test"}}\r\n';
  const { cwd } = project(box, 'echo "$*" > task.txt', { 'package.json': manifest, 'package-lock.json': '{}' });
  const { stdout } = await box.succeeds(['do', '--print'], { cwd });
  expect(load(stdout)).toEqual(load(/```yaml\n(.*?)```/s.exec(readFileSync('README.md', 'utf8'))[1]));

  box.write('my shop/.reprise/workflows/do.yaml', stdout.replace('"${params', '"Be brief. ${params'));
  box.write('my shop/docs/.keep', '');
  const mcp = await overStdio(box);
  const input = { action: 'do', name: 'do', repository: `${cwd}/docs`, setup: 'true', checks: [], sandbox: false };
  const { choices, uncommitted } = await mcp.execute({ ...input, print: true });
  expect([choices[0].value, uncommitted]).toEqual(['.reprise/workflows/do.yaml', ['docs/']]);
  await mcp.execute({ ...input, task: 'Say hello', dagRunId: 'r', wait: true });
  expect(box.sh("git -C 'my shop' show reprise/do/r:task.txt")).toContain('-p Be brief. Say hello');
});

test('it stays through a usage limit, and says how to go on after a lost login', async ({ box }) => {
  const info = `{"status":"rejected","resetsAt":'$(($(date +%s) + 9000))'}`;
  const limit = `echo '{"type":"rate_limit_event","session_id":"s","rate_limit_info":${info}}'; ${result({ is_error: true })}`;
  const refusal = result({ is_error: true, api_error_status: 401 });
  const { cwd } = project(
    box,
    `echo fixed > app.txt; if [ -e <root>/reset ]; then ${refusal}; else ${limit}; fi; exit 1`,
    {
      'app.txt': 'fixed so far\n',
    },
  );
  const clock = shiftedClock(box);
  const terminal = onTerminal(box, ['do', 'Fix it', '--run-id', 'r', ...OUTSIDE], { cwd });
  await terminal.shows('goes on in 2h29m');
  box.write('reset', '');
  clock.advance(9_100_000);
  await terminal.shows('Log in, and then go on:\n  reprise retry do:r');
  expect(await terminal.exitCode()).toBe(1);
  expect(terminal.text).not.toContain('attempt 2');
});

test('a run that waits for a usage limit goes on after `do` is gone', async ({ box }) => {
  const info = `{"status":"rejected","resetsAt":'$(($(date +%s) + 9000))'}`;
  const limit = `echo '{"type":"rate_limit_event","session_id":"s","rate_limit_info":${info}}'; ${result({ is_error: true })}`;
  const { cwd, git } = project(box, `[ -e <root>/reset ] || { echo fixed > app.txt; ${limit}; exit 1; }`);
  const clock = shiftedClock(box);
  const { child, output, ended } = box.spawn(['do', 'Fix it', '--run-id', 'r', ...OUTSIDE], { cwd });
  await eventually('the wait', async () => (await runs(box))[0]?.resumesAt && output.stdout.includes('usage limit'));
  child.kill('SIGHUP');
  await ended;
  box.write('reset', '');
  clock.advance(9_100_000);
  await eventually('the review', async () => (await runs(box))[0].status === 'waiting');
  expect(git('show reprise/do/r:app.txt')).toBe('fixed');
});
