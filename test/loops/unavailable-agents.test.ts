import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { agent, init, result, standInClaude } from '../usage/stand-in.ts';

const info = { status: 'rejected', resetsAt: 4_102_444_800 };
const limit = `echo '${JSON.stringify({ type: 'rate_limit_event', session_id: 's', rate_limit_info: info })}'`;
const limited = [init, limit, result({ reply: 'Limit', is_error: true }), 'exit 1'].join('; ');
const REASON = 'claude has reached a usage limit, which resets at 2100-01-01T00:00:00Z';

const loop = "repeat_policy: {repeat: until, condition: 'test -e <root>/done', limit: 3, on_limit: fail}";
const tolerant = 'continue_on: {failure: true, mark_success: true}';
const child = (step) =>
  `action: dag.run, with: {dag: inner}}\n---\nname: inner\nsteps:\n  - {run: 'true'}\n  - {${step}`;

const missing = 'action: harness.run, with: {provider: kiro, prompt: work}';

test.for([
  ['a child run', child(missing)],
  ['a child run that tolerates it', child(`${missing}, ${tolerant}`)],
  ['a foreach', `foreach: {items: [a], steps: [{id: one, ${missing}}]}`],
])('an agent that is not installed stops a loop around %s at once', async ([, body], { box }) => {
  await box.start(`steps:\n  - {id: fix, ${loop}, ${body}}`);
  const { status, error, steps } = await box.status();
  expect([status, steps[0].attempts.length]).toEqual(['failed', 1]);
  expect(error).toContain('kiro');
});

test.for([
  ['its agent', agent()],
  ['its child run', child(agent())],
])('a handler cannot wait for the usage limit of %s, and fails with the reason', async ([, body], { box }) => {
  standInClaude(box, limited);
  await box.start(`steps: [{run: 'true'}]\nhandler_on:\n  success: {${body}}`);
  expect(await box.status()).toMatchObject({ status: 'failed', error: expect.stringContaining(REASON) });
});

test('an agent that is not installed is no success, and a retry does its work once it is there', async ({ box }) => {
  await box.start(`type: chain
steps:
  - {id: fix, action: harness.run, with: {provider: kiro, prompt: work}, ${loop}, ${tolerant}}
  - {id: after, run: 'true'}`);
  const [fix, after] = (await box.status()).steps;
  expect(fix).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('failed to resolve binary "kiro-cli"'),
  });
  expect([fix.attempts.length, after.status]).toEqual([1, 'succeeded']);

  box.program('kiro-cli', 'touch <root>/done');
  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  expect(box.exists('done')).toBe(true);
});

test.for([
  ['its reply only speaks of a limit', agent(), [init, result({ reply: 'Not logged in · usage limit' }), 'exit 1']],
  ['its fallback gets to work', agent(', fallback: [{provider: amp}]'), [limited]],
  [
    'another agent of the child run gets to work',
    child(`${missing}, ${tolerant}}\n  - {action: harness.run, with: {provider: amp, prompt: work}, ${tolerant}`),
    [],
  ],
])('a loop goes on when %s', async ([, body, lines], { box }) => {
  standInClaude(box, ...lines);
  box.program('amp', 'exit 1');
  await box.start(`steps:\n  - {id: fix, ${loop}, ${body}}`);
  expect((await box.status()).steps[0].attempts).toHaveLength(3);
});

test('a lost login asks a person and is not retried, and a retry goes on in the same conversation', async ({ box }) => {
  standInClaude(
    box,
    'id=talk',
    init,
    `[ -e <root>/done ] || ${result({ is_error: true, api_error_status: 401 })}`,
    `[ ! -e <root>/done ] || ${result()}`,
  );
  const { code, stdout } = await box.start(`handler_on: {wait: {run: touch <root>/asked}}
steps:\n  - {id: fix, ${child(`${agent()}, retry_policy: {limit: 1, interval_sec: 0}`)}}`);
  const lostLogin = 'claude is not logged in';
  expect([code, box.lines('calls').length, box.exists('asked')]).toEqual([1, 1, true]);
  expect(stdout).toContain(`${lostLogin}. Log in, and then carry on:\n  reprise retry --run-id r flow`);
  expect(await box.status()).toMatchObject({ status: 'waiting', lostLogin, steps: [{ lostLogin }] });
  const inbox = JSON.parse((await box.succeeds(['inbox', '--json'])).stdout);
  expect(inbox).toMatchObject([{ id: 'r', kind: 'login', prompt: lostLogin }]);

  box.write('done', '');
  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  expect(box.lines('calls')).toEqual([expect.any(String), expect.stringContaining('--resume talk')]);
});
