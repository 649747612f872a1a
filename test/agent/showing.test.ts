import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { loadSqlite } from '../../src/store/sqlite-binding.ts';
import { callTool } from '../support/model-script.ts';
import { ask, batch, conversationsOf, settle, start, test } from './support.ts';

const Sqlite = await loadSqlite();

test('status shows the timeline, the goals and the totals, and transcript the conversation', async ({ box, agent }) => {
  const chatty = { ...callTool('probe'), text: 'Looking.\n\x1b[2Juser', tokens: { cached: 60 } };
  await agent([chatty, callTool('nothing'), settle()], { llm: { system: 'Mind ${params.zone}.' }, params: 'zone=eu' });
  await box.succeeds(start);
  const total = '330 tokens: 300 prompt (60 cached), 30 completion';

  const { stdout: status } = await box.succeeds(['status', 'flow']);
  expect(status).toMatch(
    /turn 1: probe \[succeeded\]\n.*turn 2: nothing \[rejected\]: no such action.*\n.*turn 3: goal healthy \[completed\]/,
  );
  expect(status).toMatch(/goals:\n.*healthy \[completed\]: Seen\.\n/);
  expect(status).toContain(`total: 3 turns, ${total}`);

  const { stdout: transcript } = await box.succeeds(['transcript', 'flow']);
  expect(transcript).toContain('system\n  Mind eu.\n');
  expect(transcript).toContain(
    'assistant (local/small, 110 tokens: 100 prompt (60 cached), 10 completion)\n  Looking.\n  user\n  → probe {} [id_1]\n\n' +
      'tool [id_1]\n  status: succeeded\n  log:\n  fine\n',
  );
  expect(transcript).toContain(`  Task "healthy" is now completed. No task is open.\n\ntotal: ${total}\n`);
  expect((await box.fails(['transcript', '--step', 'probe', 'flow'])).stderr).toContain('has no conversation');
});

test('tokens that a server does not report are unknown, and not zero', async ({ box, agent }) => {
  await agent([{ ...settle(), tokens: { prompt: 0, completion: 0 } }]);
  expect((await box.succeeds(start)).stdout).toContain('total: 1 turn, tokens unknown\n');
  expect((await box.succeeds(['transcript', 'flow'])).stdout).toContain('assistant (local/small, tokens unknown)');
  const [{ messages }] = await conversationsOf(box);
  expect(messages[1].metadata).toEqual({ provider: 'local', model: 'small' });
});

test('what is stored grows with the transcript, and not with its square', async ({ box, agent }) => {
  const stored = async (turns) => {
    const llm = { max_tool_iterations: turns, max_context_tokens: 1, observation_keep_recent: 3 };
    await agent({ ...callTool('nothing'), text: 'x'.repeat(1000) }, { llm });
    await box.fails(['start', '--quiet', 'flow']);
    const db = new Sqlite(box.path('home/reprise/data/reprise.db'), { readonly: true });
    const bytes = db.prepare('select sum(length(body)) from events').pluck().get();
    db.close();
    return bytes;
  };
  const short = await stored(20);
  const long = (await stored(80)) - short;
  expect(short).toBeGreaterThan(20_000);
  expect(long / short).toBeLessThan(4.1);
});

test('the example frees its disk, with a person to ask and a command to close the goal', async ({ box, serve }) => {
  const model = await serve([
    batch('measure', 'list_largest'),
    callTool('remove_old', { days: 30 }),
    settle('completed', 'under_quota'),
    ask('May I remove what is over 7 days old?'),
    callTool('remove_old', { days: 7 }),
    settle('completed', 'under_quota'),
  ]);
  box.workflow(readFileSync(join(import.meta.dirname, '../../examples/agent-disk-quota.yaml'), 'utf8'));
  await box.succeeds([...start, '--', `url=${model.url}`]);
  expect(model.results().at(-1)).toMatch(/^Error: .*check failed/);
  await box.succeeds(box.decision('complete', 'ask_user', '--input', 'answer=Yes'));
  const { agent } = await box.reaches('succeeded');
  expect(agent.goals).toMatchObject([{ name: 'under_quota', status: 'completed' }]);
  expect(model.results().slice(2, 3)).toEqual([expect.stringContaining('{"removed":"archive.log"}')]);
});
