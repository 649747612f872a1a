import { expect, test } from 'vitest';
import { EventStream } from './event-stream.ts';

/** `finished` says, after each event, whether the CLI had only to exit. */
function read(reading, ...events) {
  let stdout = '';
  const stream = new EventStream(typeof reading === 'string' ? { reader: reading } : reading, {
    stdout: (bytes) => {
      stdout += Buffer.from(bytes).toString();
    },
    activity: () => {},
    mask: (text) => text,
  });
  const finished = events.map((event) => {
    stream.write(Buffer.from(`${typeof event === 'string' ? event : JSON.stringify(event)}\n`));
    return stream.isFinished;
  });
  return { ...stream.end(), stdout, finished };
}

const event = (type, more = {}) => ({ type, session_id: 's', ...more });
const init = event('system', { subtype: 'init' });
const result = (text, more = {}) => event('result', { result: text, ...more });
const woken = (text, more = {}) => result(text, { origin: { kind: 'task-notification' }, ...more });
const failed = (text, more = {}) => result(text, { is_error: true, ...more });
const limit = (info) => event('rate_limit_event', { rate_limit_info: { status: 'rejected', resetsAt: 9, ...info } });

test('a turn that a background task woke does not replace the answer, and is not cut short', () => {
  expect(read('claude', init, result('REJECT'), init, woken('No news.'))).toMatchObject({
    stdout: 'REJECT\n',
    finished: [false, true, false, true],
  });
  expect(read('claude', init, woken('Old news.'), result('REJECT'))).toMatchObject({
    stdout: 'REJECT\n',
    finished: [false, false, true],
  });
});

test('structured output is the answer, and its absence is a failure where the step asked for it', () => {
  const strict = { reader: 'claude', needsStructuredOutput: true };
  expect(read(strict, result('Done.', { structured_output: { ok: false } })).stdout).toBe('{"ok":false}\n');
  expect(read(strict, result('Waiting.'), woken('', { structured_output: { ok: 1 } })).stdout).toBe('{"ok":1}\n');
  expect(read(strict, result('{"ok":true}')).failure).toBe('it gave no structured output for json_schema');
});

test('a result with no figures by model keeps its cost and its tokens', () => {
  const usage = { input_tokens: 5, cache_read_input_tokens: 2, output_tokens: 3 };
  expect(read('claude', result('ok', { total_cost_usd: 0.25, usage }))).toMatchObject({
    used: { tokens: { input: 7, cached: 2, output: 3 } },
    runningTotal: { usd: 0.25 },
  });
});

const turnFailed = (message) => [{ type: 'turn.failed', error: { message } }];
const piError = (errorMessage) => [
  { type: 'session', id: 'i', cwd: '/' },
  { type: 'message_end', message: { role: 'assistant', stopReason: 'error', errorMessage } },
];

test.each([
  ['claude', [limit(), failed('Limit')], { reason: 'usage-limit', resetsAt: 9000 }],
  ['claude', [event('assistant', { error: 'billing_error' }), failed('No credit')], { reason: 'usage-limit' }],
  ['claude', [event('assistant', { error: 'authentication_failed' }), failed('')], { reason: 'not-logged-in' }],
  ['claude', [limit({ isUsingOverage: true }), failed('Too many turns')], undefined],
  ['claude', [event('assistant', { error: 'rate_limit', parent_tool_use_id: 't' }), failed('Bad')], undefined],
  ['claude', [limit(), result("Not logged in · You've hit your limit")], undefined],
  ['codex', turnFailed('You’ve hit your usage limit. Try again later.'), { reason: 'usage-limit' }],
  ['codex', turnFailed('unexpected status 401 Unauthorized: bad key'), { reason: 'not-logged-in' }],
  ['codex', turnFailed('unexpected status 400: You’ve hit your usage limit'), undefined],
  ['pi', piError('429: slow down'), { reason: 'usage-limit' }],
  ['pi', piError('500: down'), undefined],
  ['aider', ['litellm.AuthenticationError: bad key', 'Check your API key.'], { reason: 'not-logged-in' }],
])('%s, after %j, is unavailable: %j', (reader, events, unavailable) => {
  expect(read(reader, ...events).unavailable).toEqual(unavailable);
});

test('a conversation that is too long is told apart, and leaves no reply', () => {
  expect(read('claude', failed('Too much', { api_error: 'prompt_too_long' }))).toMatchObject({
    isTooLong: true,
    stdout: '',
  });
  expect(read('codex', ...turnFailed("Codex ran out of room in the model's context window.")).isTooLong).toBe(true);
});

test('events that the step asked for stay its output, and a failure in them still counts', () => {
  const events = piError('500: down');
  expect(read({ reader: 'pi', keepsEvents: true }, ...events)).toMatchObject({
    stdout: events.map((each) => `${JSON.stringify(each)}\n`).join(''),
    failure: '500: down',
  });
});

test('Aider has failed when a model error follows its last reply, and not when it recovered or the reply quotes one', () => {
  const [error, usage] = ['litellm.APIConnectionError: refused', 'Tokens: 2.4k sent, 85 received.'];
  expect(read('aider', 'Aider v0', error)).toMatchObject({ stdout: `Aider v0\n${error}\n`, failure: error });
  expect(read('aider', 'A reply', usage, error).failure).toBe(error);
  expect(read('aider', error, 'A reply', usage, 'Applied edit to a.py').failure).toBeUndefined();
});

test("Cursor's reply is its last message, and a rejected call is a denial", () => {
  const says = (text) => event('assistant', { message: { content: [{ type: 'text', text }] } });
  const call = { shellToolCall: { result: { rejected: { command: 'make deploy' } } } };
  const rejected = event('tool_call', { subtype: 'completed', tool_call: call });
  expect(read('cursor', init, says('I will.'), rejected, says('I cannot.'), result('I will.I cannot.'))).toMatchObject({
    stdout: 'I cannot.\n',
    denials: ['shell(make deploy)'],
  });
});

test("Qwen's cached tokens are counted once, and Gemini's thinking is output", () => {
  const usage = { input_tokens: 1000, cache_read_input_tokens: 400, output_tokens: 7 };
  const tokens = { input: 1000, cached: 400, output: 7 };
  expect(read('qwen', init, result('Done.', { usage })).used).toEqual({ tokens });
  const stats = { total_tokens: 1007, input_tokens: 1000, output_tokens: 2, cached: 400, models: { pro: {} } };
  expect(read('gemini', event('init'), { type: 'result', stats })).toMatchObject({ used: { tokens }, model: 'pro' });
});
