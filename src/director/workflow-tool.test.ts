import { expect, test } from 'vitest';
import { loadParams } from '../workflow/params/load-params.ts';
import { truncateResult } from './limits.ts';
import { stepToolName, workflowTool } from './workflow-tool.ts';

const site = { at: () => site, error: (message) => expect.fail(message) };

function toolFor(params, pinned = {}) {
  const loaded = loadParams(params, site, () => undefined);
  return workflowTool({
    name: 'flush',
    description: 'Flushes.',
    params: loaded,
    pinned: new Map(Object.entries(pinned)),
  });
}

const typed = [
  { name: 'zone', required: true },
  { name: 'mode', enum: ['soft', 'hard'], required: true, description: 'How.' },
  { name: 'count', type: 'integer', default: 2, minimum: 1 },
  { name: 'note', pattern: '^[^!]*$' },
];

test('typed params become the schema, less the pinned ones', () => {
  expect(toolFor(typed, { zone: 'eu' }).tool.parameters).toEqual({
    type: 'object',
    properties: {
      mode: { type: 'string', enum: ['soft', 'hard'], description: 'How.' },
      count: { type: 'integer', default: 2, minimum: 1, description: 'count parameter' },
      note: { type: 'string', pattern: '^[^!]*$', description: 'note parameter' },
    },
    required: ['mode'],
  });
});

test('params written as text take their types from their defaults', () => {
  const { properties, required } = toolFor('host n=1 ratio=1.0 dry=true tags=[] opts={} word=hi zip=007').tool
    .parameters;
  expect(
    Object.entries(properties)
      .map(([name, { type }]) => `${name}:${type}`)
      .join(' '),
  ).toBe('host:string n:integer ratio:number dry:boolean tags:array opts:object word:string zip:string');
  expect(required).toEqual(['host']);
});

test.each([['v="1.0" on="true" n=1'], ['{"v":"1.0","on":"true","n":1}'], [{ v: '1.0', on: 'true', n: 1 }]])(
  'a quoted default in %j stays a string',
  (params) => {
    expect(toolFor(params).tool.parameters.properties).toMatchObject({
      v: { type: 'string', default: '1.0' },
      on: { type: 'string', default: 'true' },
      n: { type: 'integer', default: 1 },
    });
  },
);

test('the child gets the pinned params, then the arguments by key, each as it was written', () => {
  const { params } = toolFor(typed, { zone: 'eu' }).paramsFor(
    '{"note":"${KEY} a=b","zone":"us","mode":"soft","count":3.0}',
  );
  expect(params.values.map(({ name, value }) => `${name}|${value}`)).toEqual([
    'zone|eu',
    'count|3',
    'mode|soft',
    'note|${KEY} a=b',
  ]);
  expect(toolFor('tags=[]').paramsFor('{"tags":["a",1]}').params.values).toEqual([{ name: 'tags', value: '["a",1]' }]);
  expect(toolFor(null).paramsFor(' ').params.values).toEqual([]);
});

test.each([
  ['{}', "must have required property 'mode'"],
  ['{"mode":"odd"}', 'mode: must be equal to one of'],
  ['{"mode":"soft","count":"3"}', 'count: must be integer'],
  ['{"mode":"soft","note":"!"}', 'note: must match pattern'],
  ['{"mode":"soft","PATH":"/tmp"}', 'tool "flush" has no input "PATH"'],
  ['{"mode":"soft","__proto__":{}}', 'has no input "__proto__"'],
  ['{"mode":"soft","count":12345678901234567890}', 'too large to keep exactly'],
  ['{"mode":', 'could not decode arguments'],
  ['[]', 'could not decode arguments'],
])('%s is rejected', (text, fragment) => {
  expect(toolFor(typed, { zone: 'eu' }).paramsFor(text)).toEqual({ problem: expect.stringContaining(fragment) });
});

test('a param named constructor is just a param', () => {
  const tool = toolFor([{ name: 'constructor', required: true }]);
  expect(tool.paramsFor('{}').problem).toContain('constructor');
  expect(tool.paramsFor('{"constructor":"x"}').params.values).toEqual([{ name: 'constructor', value: 'x' }]);
});

test.each([
  ['-run the  tests! ', [], 'run_the_tests'],
  ['日本', [], 'step'],
  ['probe', ['probe', 'probe_2'], 'probe_3'],
  ['x'.repeat(70), ['x'.repeat(64)], `${'x'.repeat(62)}_2`],
])('the step %j gets a tool name', (label, taken, name) => {
  expect(stepToolName(label, new Set(taken))).toBe(name);
});

test.each([
  ['é'.repeat(20), 0, 'é'.repeat(20)],
  ['é'.repeat(20), 40, 'é'.repeat(20)],
  ['é'.repeat(20), 29, 'éé\n[observation truncated]'],
  ['😀😀', 7, '😀'],
])('%s is cut to %i bytes between characters', (text, limit, expected) => {
  expect(truncateResult(text, limit)).toBe(expected);
});
