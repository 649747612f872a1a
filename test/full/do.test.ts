// `reprise do` with the real Claude Code and Codex, against scripted models.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { beforeAll, expect, onTestFinished } from 'vitest';
import { onTerminal } from '../cli/terminal.ts';
import { callTool, refuse, say } from '../support/model-script.ts';
import { startModelServer } from '../support/model-server.ts';
import { test } from '../support/sandbox.ts';
import { clisDir, installClis, offline, realAgents } from './agent-clis-setup.ts';

beforeAll(installClis, 600_000);

const MENU = '[q] decide later: ';
const FILES = {
  Makefile: 'test:\n\t@! grep -q bug importer.txt || { echo "FAIL: it has a bug"; exit 1; }\n\t@echo all-green\n',
  'importer.txt': 'accepts rows\n',
};
const bash = (command) => callTool('Bash', { command });
const exec = (cmd) => callTool('exec_command', { cmd });

test('in the sandbox, Claude Code writes, Codex criticises, a person sends it back, and it is pushed', async ({
  box,
}) => {
  const cwd = box.repository(FILES);
  box.sh('git clone -q --bare repo remote.git; git -C repo remote add origin ../remote.git');
  const finding = { file: 'importer.txt', line: 2, message: 'Say which files.' };
  const verdict = (...findings) => say(JSON.stringify({ accepted: findings.length === 0, summary: 'Read.', findings }));
  const replies = [
    ...[bash('echo bug >> importer.txt'), say('First try.')],
    ...[bash('sed -i.old s/bug/empty/ importer.txt && rm importer.txt.old'), say('Mended.'), verdict(finding)],
    ...[bash('echo files >> importer.txt'), say('Said which.'), verdict()],
    ...[bash('echo notes > NOTES'), say('Noted.'), verdict()],
  ];
  const model = await startModelServer(() => replies.shift() ?? refuse(400, 'the script has ended'));
  onTestFinished(() => model.close());
  // The sandbox has a /tmp of its own, and this clone may be in the machine's.
  box.write('home/base.yaml', `sandbox: { read: ["${clisDir}"] }`);
  box.write('home/config.yaml', 'env_passthrough: [CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC]');
  box.write(
    'user/.codex/config.toml',
    `model = "scripted"
model_provider = "scripted"
analytics.enabled = false
model_providers.scripted = { name = "scripted", base_url = "${model.url}/v1", env_key = "CODEX_API_KEY", wire_api = "responses" }`,
  );
  const env = {
    PATH: `${clisDir}/node_modules/.bin:${box.env.PATH}`,
    PAGER: 'cat',
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'made-up-anthropic-key',
    CODEX_API_KEY: 'made-up-codex-key',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  const through = await offline(box, new URL(model.url).port);
  const task = '/clear the importer of its $(fear) of empty files';
  const terminal = onTerminal(box, ['do', task, '--critic', 'codex', '--land', 'push'], { cwd, env, through });

  await terminal.shows('claude (also installed: codex)');
  for (const text of ['First try.', 'FAIL: it has a bug', 'importer.txt:2: Say which files.', 'accepts it', '+files'])
    await terminal.shows(text);
  await terminal.answers(MENU, 'r');
  await terminal.answers('> ', 'Add notes\r\r');
  await terminal.shows('+notes');
  await terminal.answers(MENU, 'c');
  expect(await terminal.exitCode()).toBe(0);

  const remote = (words) => box.sh(`git -C remote.git ${words}`);
  expect(terminal.text).toContain(`Landed ${remote('rev-parse main').slice(0, 12)} on origin/main.`);
  expect(remote('log --format=%s main')).toBe(`${task}\nstart`);
  expect([remote('show main:importer.txt'), remote('show main:NOTES')]).toEqual([
    'accepts rows\nempty\nfiles',
    'notes',
  ]);
  expect(model.requests[0].text).toContain(task);
  expect(replies).toEqual([]);
  expect(box.storedWith('made-up-anthropic-key')).toEqual([]);
});

test.for([
  ['claude', bash],
  ['codex', exec],
])('outside a sandbox, %s may edit and run the checks, and no more', async ([agent, shell], { box }) => {
  const cwd = box.repository(FILES);
  const { replies, requests } = await realAgents(box);
  // Codex may write in /tmp, where the test's other files are.
  const outside = `${mkdtempSync('/var/tmp/reprise-test-')}/file`;
  onTestFinished(() => rmSync(dirname(outside), { recursive: true }));
  replies.push(shell('echo empty >> importer.txt'), shell('make test'), shell(`touch ${outside}`), say('Done.'));

  await box.succeeds(['do', 'review', '--run-id', 'r', '--agent', agent, '--no-sandbox'], { cwd });
  expect(requests.at(-1).text).toContain('all-green');
  expect([replies, existsSync(outside)]).toEqual([[], false]);
  expect(box.sh('git -C repo show reprise/do/r:importer.txt')).toBe('accepts rows\nempty');
});
