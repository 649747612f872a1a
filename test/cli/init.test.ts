import { symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { overStdio } from '../mcp/client.ts';
import { eventually, test } from '../support/sandbox.ts';
import { init, result } from '../usage/stand-in.ts';
import { onTerminal } from './terminal.ts';

const WORKFLOW = '.reprise/workflows/do.yaml';

/** A repository with tests, and a `claude` that notes its arguments and adds a line. */
function project(box) {
  const cwd = box.repository({ 'app.txt': '', 'src/a.txt': '', 'test.sh': 'true', Makefile: 'test:\n\tsh test.sh\n' });
  box.program('make', 'sh test.sh');
  box.program(
    'claude',
    `id=talk; echo "$* $ANTHROPIC_API_KEY" >> <root>/calls\n${init}\necho more >> app.txt\n${result()}`,
  );
  return cwd;
}

test('two commands land a change, and a lesson from its review is in the next prompt', async ({ box }) => {
  const cwd = project(box);
  const env = { PAGER: 'cat', ANTHROPIC_API_KEY: 'the-users-own-key' };
  await box.succeeds(['init', '--no-sandbox'], { cwd, env });
  expect(box.read(`repo/${WORKFLOW}`)).not.toContain('ANTHROPIC');
  const terminal = onTerminal(box, ['do', 'Add a line'], { cwd, env });
  await terminal.answers('[q] decide later: ', 'l');
  await terminal.answers('remember?', 'Write whole sentences.\r\r');
  await terminal.answers('or glob', '\r');
  await terminal.answers('an empty line ends it', '\r');
  await terminal.shows('+Write whole sentences.');
  await terminal.answers('[q] decide later: ', 'c');
  expect(await terminal.exitCode()).toBe(0);
  expect(box.sh('git -C repo show --name-only --format=')).toMatch(/^\.reprise\/lessons\/write-whole-\S+\napp.txt$/);

  box.remove('calls');
  box.write('repo/.reprise/lessons/draft.md', 'Not committed.');
  const { stdout } = await box.succeeds(['do', 'Add another'], { cwd, env });
  expect(stdout).toContain('not in the workspace: .reprise/lessons/draft.md');
  expect(box.read('calls')).toMatch(/Add another\n\n## Lessons.*\n\n- Write whole sentences\.\n\n.*the-users-own-key/s);
});

test("init's workflow passes its test whatever is chosen, and a second init overwrites nothing", async ({ box }) => {
  const cwd = `${project(box)}/src`;
  box.program('codex', 'exit 1');
  for (const flags of [
    ['--check', '', '--land', 'none'],
    ['--best-of', 'claude,codex', '--land', 'push'],
    ['--critic', 'codex', '--setup', 'make all', '--land', 'pull_request'],
    [],
  ]) {
    box.sh('rm -rf repo/.reprise');
    await box.succeeds(['init', ...flags], { cwd });
    expect((await box.succeeds(['test'], { cwd })).stdout).toContain('1 case: 1 passed');
  }
  expect(box.exists('calls')).toBe(false);

  const edited = box.read(`repo/${WORKFLOW}`).replace('${params.task}', 'Do nothing');
  box.write(`repo/${WORKFLOW}`, edited);
  const { stdout } = await box.succeeds(['init', '--skill'], { cwd });
  expect(stdout).toMatch(/Kept \.\.\/\.reprise.*\nWrote \.\.\/\.claude.*\nWrote \.\.\/\.agents/);
  expect((await box.fails(['init', '--agent', 'codex'], { cwd })).stderr).toContain('never overwritten');
  expect(box.read(`repo/${WORKFLOW}`)).toBe(edited);
  expect((await box.fails(['init'])).stderr).toContain('not part of a git repository');
});

test("the skill is MCP's authoring topic, and its examples work", async ({ box }) => {
  const cwd = project(box);
  for (const name of ['git', 'sh', 'cat']) symlinkSync(box.sh(`command -v ${name}`), box.path('bin', name));
  symlinkSync(process.execPath, box.path('bin/node'));
  box.env.PATH = box.path('bin');
  box.write('home/base.yaml', 'sandbox: false');
  const mcp = await overStdio(box);
  await mcp.execute({ action: 'init', name: 'do', repository: cwd, skill: true });
  expect(box.read(`repo/${WORKFLOW}`)).not.toContain('sandbox');
  const { text } = await mcp.read({ target: 'reference', name: 'authoring' });
  expect(box.read('repo/.claude/skills/reprise/SKILL.md').replace(/^---\nname: reprise\n.*\n---\n\n/, '')).toBe(text);

  const status = async () => JSON.parse((await box.succeeds(['status', 'fix:empty', '--json'], { cwd })).stdout).status;
  for (const [, language, block] of text.matchAll(/```(\w+)\n(.*?)```/gs)) {
    if (language === 'yaml') box.write(`repo/${/^# (.*)/.exec(block)[1]}`, block);
    if (language !== 'sh') continue;
    for (const line of block.trim().split('\n')) {
      const [, ...args] = line.match(/(?:"[^"]*"|[^\s"])+/g).map((word) => word.replaceAll('"', ''));
      await box.succeeds(args, { cwd });
      if (args[0] === 'human-task')
        await eventually('the run to rest', async () => !['queued', 'running'].includes(await status()));
    }
  }
  expect(await status()).toBe('succeeded');
  expect(box.sh('git -C repo show --name-only --format=')).toContain('.reprise/lessons/document-each-change');
  const { checks } = await mcp.execute({ action: 'doctor', name: 'do', repository: cwd });
  expect(checks).toContainEqual({ name: 'lessons', status: 'ok', message: '1 in .reprise/lessons' });
});
