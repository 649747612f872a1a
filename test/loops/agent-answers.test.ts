import { expect } from 'vitest';
import { eventually, isRunning, test } from '../support/sandbox.ts';
import { agent, init, result, review, standInClaude } from '../usage/stand-in.ts';

const schema = 'output_schema: {type: object, required: [ok], properties: {ok: {type: boolean}}}';

test('output_schema is handed to the CLI, and is met by structured output or by JSON in a fence', async ({ box }) => {
  standInClaude(box, init, result({ reply: 'Done.', structured_output: { ok: true } }));
  box.program('amp', "printf '%s\\n' 'My verdict:' '```json' '{\"ok\": false}' '```'");
  const { code, stderr } = await box.start(`steps:
  - {id: first, ${agent()}, ${schema}}
  - {id: second, action: harness.run, with: {provider: amp, prompt: work}, ${schema}}
  - {depends: [first, second], run: 'echo \${first.output.ok} \${second.output.ok} > <root>/verdicts'}`);
  expect(code, stderr).toBe(0);
  expect(box.read('verdicts')).toBe('true false\n');
  expect(box.read('calls')).toContain('--json-schema {"');
});

test('an agent that stays after its result is ended, and the step succeeds with a warning', async ({ box }) => {
  standInClaude(box, init, result(), 'echo $$ > <root>/pid; exec sleep 600');
  const { code, stderr } = await box.start(`steps: [{id: fix, output: REPLY, ${agent()}}]`);
  expect(code, stderr).toBe(0);
  expect(stderr).toContain('claude gave its result but did not exit, so it was ended');
  expect((await box.status()).steps[0]).toMatchObject({ status: 'succeeded', variables: { REPLY: 'done' } });
  expect(isRunning(box.read('pid').trim())).toBe(false);
});

test("what an agent leaves running ends before the next step, and a plain step's does not", async ({ box }) => {
  box.program('amp', 'for how in "" "env -i" setsid; do $how /bin/sleep 600 & echo $! >> <root>/left; done');
  const { stderr } = await box.start(`type: chain
steps:
  - run: 'sleep 600 & echo $! > <root>/server'
  - {action: harness.run, with: {provider: amp, prompt: work}}
  - run: 'ps -o stat= -p "$(paste -sd, <root>/left)" | grep -vc Z > <root>/alive || true'`);
  expect(box.read('alive')).toBe('0\n');
  expect(stderr).toContain('ended 3 processes that amp left running');
  expect(isRunning(box.read('server').trim())).toBe(true);
});

test('a conversation that is too long to resume is started afresh, and the new one is resumed next', async ({
  box,
}) => {
  const tooLong = result({ reply: 'Prompt is too long', is_error: true });
  standInClaude(box, 'id=talk-$n', init, `if [ $n = 2 ]; then ${tooLong}; exit 1; fi`, result());
  await box.start(`steps:\n  - {id: fix, session: resume, ${agent()}}${review('fix')}`);
  for (const rounds of [2, 3]) {
    await box.succeeds(box.decision('push-back', 'review'));
    await eventually('the next round', async () => (await box.status()).steps[1].task.rounds.length === rounds);
  }
  expect(box.lines('calls').map((call) => /--resume (\S+)/.exec(call)?.[1])).toEqual([
    undefined,
    'talk-1',
    undefined,
    'talk-3',
  ]);
  expect((await box.succeeds(['logs', 'flow'])).stdout).toContain('talk-1 is too long for claude to continue');
});

test('a loop resumes its conversation, and counts a cost that comes with no figures by model once', async ({ box }) => {
  const costing = (usd) => result({ usd, modelUsage: undefined });
  standInClaude(box, 'id=talk', init, `if [ $n = 1 ]; then ${costing(0.25)}; else ${costing(0.75)}; fi`);
  await box.start(`steps: [{id: fix, session: resume, ${agent()}, repeat_policy: {repeat: while, limit: 2}}]`);
  expect(box.lines('calls').map((call) => call.includes('--resume talk'))).toEqual([false, true]);
  expect((await box.status()).usage).toMatchObject({ usd: 0.75, unpriced: 0 });
});
