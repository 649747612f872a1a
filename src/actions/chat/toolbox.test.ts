import { expect, test } from 'vitest';
import { callTool, refuse, say } from '../../../test/support/model-script.ts';
import { Failure, StoreFailure } from '../../values/failure.ts';
import { failureOf } from '../attempt.fixture.ts';
import { chatRun, twoModels } from './chat.fixture.ts';

const declared = ['site', 'part'].map((name) => ({ name, type: 'string', required: true }));
const inputs = { prompt: 'How many?', dags: [{ name: 'stock.count', params: { site: 'north' } }] };
const count = callTool('stock_count', { part: 'bolt' });

/** One workflow to find, whose runs end with each of `results` in turn. */
function children(...results: object[]) {
  const runs = [];
  return {
    runs,
    async findWorkflow(name: string) {
      if (name !== 'stock.count') throw new Failure(`no workflow "${name}"`);
      return { name: 'counter', description: 'Counts parts.', params: { declared, typed: true } };
    },
    async runChild(name, params, call) {
      const result = results[runs.push({ name, params, call }) - 1];
      if (result instanceof Error) throw result;
      return { name, id: call, status: 'succeeded', variables: {}, outputs: {}, ...result };
    },
  };
}

test('a call runs the child with its fixed params, and later steps inherit the traffic', async () => {
  const { step, requests, said } = await chatRun([count, say('Twelve'), say('Yes')]);
  const child = children({ outputs: { total: 12 }, variables: { INTERNAL: 'x' } });
  const { out, memory } = await step(inputs, child);
  expect(out).toBe('Twelve\n');
  expect(requests[0].body.stream).toBeUndefined();
  expect(requests[0].body.tools[0].function).toEqual({
    name: 'stock_count',
    description: 'Counts parts.',
    parameters: {
      type: 'object',
      properties: { part: { type: 'string', description: 'part parameter' } },
      required: ['part'],
    },
  });
  expect(child.runs).toMatchObject([
    {
      name: 'stock.count',
      params: {
        values: [
          { name: 'site', value: 'north' },
          { name: 'part', value: 'bolt' },
        ],
      },
    },
  ]);
  await step({ prompt: 'Sure?' }, { after: [memory] });
  expect(said(2)).toEqual([
    'user: How many?',
    'assistant: null',
    'tool: {"total":"12"}',
    'assistant: Twelve',
    'user: Sure?',
  ]);
});

test('every problem with a call goes back to the model', async () => {
  const bad = [
    { name: 'nothing' },
    ...[{ part: 'a', PATH: '/' }, '{"part', { part: 1 }].map((args) => ({ name: 'stock_count', args })),
  ];
  const { step, said } = await chatRun([{ calls: [...bad, ...Array(4).fill(count.calls[0])] }, say('Done')]);
  const child = children(
    { status: 'failed', error: 'exit status 3' },
    new Failure('too deep'),
    {},
    { variables: { N: '1' } },
  );
  await step(inputs, child);
  expect(said(1).slice(2)).toEqual(
    [
      'Error: tool "nothing" not found',
      'Error: tool "stock_count" has no input "PATH"',
      'Error: could not decode arguments',
      'part: must be string',
      'failed: exit status 3',
      'Error: too deep',
      'succeeded, with no outputs',
      '{"N":"1"}',
    ].map((text) => expect.stringContaining(text)),
  );
  expect(new Set(child.runs.map(({ call }) => call)).size).toBe(4);
});

test('a store that fails is not reported to the model as a failed tool', async () => {
  const { step, requests } = await chatRun([count, say('None')]);
  const failure = new StoreFailure('cannot use the store');
  await expect(step(inputs, children(failure))).rejects.toBe(failure);
  expect(requests).toHaveLength(1);
});

test('from_ai leaves a param to the model, and the older key names a tool after the loaded workflow', async () => {
  const { step, requests } = await chatRun(say('ok'));
  const params = { site: { from_ai: { description: 'A depot.' } }, part: { from_ai: true } };
  await step({ prompt: 'Go', dags: [{ name: 'stock.count', params }] }, children());
  expect(requests[0].body.tools[0].function.parameters.properties).toMatchObject({
    site: { description: 'A depot.' },
    part: {},
  });
  await step({ prompt: 'Go', tools: ['stock.count'] }, children());
  expect(requests[1].body.tools[0].function.name).toBe('counter');
});

test.each([
  [{ name: 'missing' }, 'no workflow "missing"'],
  [{ name: 'stock.count', params: { size: 1 } }, 'sets the param "size", which workflow "counter" does not declare'],
])('%j fails the step before any request', async (entry, message) => {
  const { step, requests } = await chatRun([]);
  expect(await failureOf(step({ prompt: 'Go', dags: [entry] }, children()))).toContain(message);
  expect(requests).toEqual([]);
});

test('reaching the tool limit fails the step, and runs nothing that the model would not see', async () => {
  const { step, requests } = await chatRun(count);
  const child = children();
  expect(await failureOf(step(inputs, child))).toContain('reached max_tool_iterations (10)');
  expect([requests.length, child.runs.length]).toEqual([10, 9]);
});

test('a result is masked before it is cut', async () => {
  const { step, said } = await chatRun([count, say('ok')]);
  const mask = (text: string) => text.replaceAll('long-secret-value', '***');
  await step(
    { ...inputs, tool_result_max_bytes: 36 },
    { ...children({ outputs: { a: `long-secret-value${'x'.repeat(50)}` } }), mask },
  );
  expect(said(1).at(-1)).toBe('tool: {"a":"***xxx\n[observation truncated]');
});

test('the next model starts over', async () => {
  const { step, said } = await chatRun([count, refuse(400, 'no'), count, say('Twelve')]);
  const child = children();
  const { memory } = await step({ ...inputs, model: twoModels }, child);
  expect(said(2)).toEqual(['user: How many?']);
  expect(child.runs.map(({ call }) => call)).toEqual(['tool-1', 'tool-2']);
  expect(memory.messages).toHaveLength(4);
});

test('calls beside respond do not run', async () => {
  const { step } = await chatRun([count, { calls: [...count.calls, { name: 'respond', args: { n: 1 } }] }]);
  const child = children();
  expect((await step(inputs, { ...child, schema: { type: 'object', properties: { n: {} } } })).out).toBe('{"n":1}\n');
  expect(child.runs).toHaveLength(1);
});
