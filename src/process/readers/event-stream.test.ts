import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EventStream } from './event-stream.ts';

function read(name, text, size = 65_536) {
  const stdout = [];
  const activity = [];
  const stream = new EventStream(
    { reader: name },
    {
      stdout: (bytes) => stdout.push(bytes),
      activity: (line) => activity.push(line.trimEnd()),
      mask: (unmasked) => unmasked,
    },
  );
  const bytes = Buffer.from(text);
  for (let start = 0; start < bytes.length; start += size) stream.write(bytes.subarray(start, start + size));
  const report = stream.end();
  return { stdout: Buffer.concat(stdout).toString(), activity, report };
}

const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');
const claude = (...events) => lines(...events.map((event) => ({ session_id: 's', ...event })));
const model = (inputTokens, costUSD) => ({ inputTokens, outputTokens: 1, cacheReadInputTokens: 2, costUSD });
const seeded = { seed: 7, numRuns: 200 };

test('output that is no event stream passes through byte for byte, however it is cut', () => {
  const piece = fc.constantFrom(
    '\n',
    '\r\n',
    '{',
    '}',
    'é',
    '{"type":"result","ok":1}',
    '{"type":"item.sold"}',
    'text',
  );
  fc.assert(
    fc.property(
      fc.array(piece),
      fc.integer({ min: 1, max: 30 }),
      fc.constantFrom('claude', 'codex'),
      (pieces, size, name) => {
        const text = pieces.join('');
        expect(read(name, text, size)).toEqual({ stdout: text, activity: [], report: undefined });
      },
    ),
    seeded,
  );
});

test('an event of any shape is harmless', () => {
  const type = fc.constantFrom(
    'assistant',
    'user',
    'result',
    'item.started',
    'item.completed',
    'turn.completed',
    'new',
  );
  const keys = fc.constantFrom(
    'message',
    'content',
    'usage',
    'modelUsage',
    'item',
    'permission_denials',
    'errors',
    'result',
  );
  const event = fc.tuple(type, fc.dictionary(keys, fc.oneof(fc.jsonValue(), fc.dictionary(keys, fc.jsonValue()))));
  fc.assert(
    fc.property(fc.array(event, { maxLength: 4 }), (events) => {
      const middle = events.map(([name, fields]) => ({ ...fields, type: name }));
      expect(read('claude', claude(...middle, { type: 'result', result: 'end' })).stdout).toBe('end\n');
      const last = [
        { type: 'item.completed', item: { type: 'agent_message', text: 'end' } },
        { type: 'turn.completed' },
      ];
      expect(read('codex', lines({ type: 'turn.started' }, ...middle, ...last)).stdout).toBe('end\n');
    }),
    seeded,
  );
});

test.each([1, 7, 65_536])("Claude Code's last result is the reply, and its results add up (pieces of %i)", (size) => {
  const content = [
    { type: 'text', text: 'Café\n\x1b[2Jopen' },
    { type: 'tool_use', name: 'Bash', input: { command: 'make' } },
  ];
  const denials = [{ tool_name: 'Bash', tool_input: { command: 'make' } }];
  const result = (text, total, since) => ({
    type: 'result',
    result: text,
    total_cost_usd: 9,
    modelUsage: { big: total },
    model_usage_since_last_result: { big: since, small: since },
    permission_denials: denials,
  });
  const stream = claude(
    { type: 'system', subtype: 'init' },
    { type: 'assistant', message: { id: 'm', content, usage: { input_tokens: 5 } } },
    result('first', model(500, 8), model(10, 0.25)),
    result('last\n', model(600, 9), model(20, 0.5)),
  );
  expect(read('claude', `banner\n${stream}{"torn`, size)).toEqual({
    stdout: 'banner\nlast\n',
    activity: ['says: Café [2Jopen', 'tool: Bash(make)', 'denied: Bash(make)'],
    report: {
      conversation: 's',
      used: { tokens: { input: 68, output: 4, cached: 8 }, usd: 1.5 },
      runningTotal: { tokens: { input: 602, output: 1, cached: 2 }, usd: 9 },
      denials: ['Bash(make)'],
    },
  });
});

test('a Codex command that fails is no denial, and a failed turn has no reply and no usage', () => {
  const command = (exit_code) => ({
    type: 'item.completed',
    item: { type: 'command_execution', command: `run ${exit_code}`, status: 'failed', exit_code },
  });
  const said = { type: 'item.completed', item: { type: 'agent_message', text: 'So far' } };
  const stream = lines(command(2), command(null), said, { type: 'turn.failed', error: { message: 'quota' } });
  expect(read('codex', stream)).toMatchObject({
    stdout: '',
    report: { denials: ['run null'], failure: 'quota', runningTotal: undefined },
  });
});

test('a huge line is passed on if it may be output, and skipped if it is an event', () => {
  const huge = JSON.stringify({ type: 'result', session_id: 's', result: 'x'.repeat(9 * 2 ** 20) });
  expect(read('claude', `${huge}\n`).stdout.length).toBe(huge.length + 1);
  expect(read('claude', `${claude({ type: 'system' })}${huge}\n`)).toMatchObject({
    stdout: '',
    activity: ['note: an event of more than 8 MiB was skipped'],
    report: { failure: 'its event stream ended without a result' },
  });
});
