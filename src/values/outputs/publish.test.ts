import { describe, expect, test } from 'vitest';
import { scopeOf } from '../scope.fixture.ts';
import {
  capturedStreams,
  mergePublished,
  outputsOf,
  publishAfterFailure,
  publishOutputs,
  publishValues,
  stepValuesOf,
} from './publish.ts';
import type { OutputSource, OutputSpec } from './spec.ts';

const fields = (entries: Record<string, OutputSource>) => new Map(Object.entries(entries));

function publish(spec: Partial<OutputSpec>, stdout = '', outputFile = '') {
  return publishOutputs(
    { declared: [], ...spec },
    {
      stdout,
      stderr: ' warned\n',
      outputFile,
      scope: scopeOf({ params: { name: 'report' } }),
      readFile: async (path) => {
        if (path !== 'report.json') throw new Error('no such file');
        return '\uFEFF{"n": 1}\r\n';
      },
    },
  );
}

test('output: VAR is trimmed stdout, even after a failure, and no named output', async () => {
  const published = { variables: { OUT: 'a\nb' }, output: 'a\nb' };
  expect(await publish({ variable: 'OUT' }, ' a\nb\n')).toEqual(published);
  expect(publishAfterFailure({ variable: 'OUT', declared: [] }, ' a\nb\n')).toEqual(published);
  expect(publishAfterFailure({ declared: [], schema: {} }, '{}')).toEqual({});
});

test('declared outputs stay private to the run', async () => {
  const declared = [
    { name: 'n', type: 'string' },
    { name: 'list', type: 'json' },
  ] as const;
  const published = await publish({ declared }, '', 'n=2\nlist=[1, 12345678901234567891]\n');
  expect(published).toEqual({ outputs: { n: '2', list: '[1, 12345678901234567891]' }, jsonOutputs: ['list'] });
  expect(stepValuesOf(published).outputsJson).toBe('{"list":[1,12345678901234567891],"n":"2"}');
  expect(outputsOf(published)).toEqual({ n: '2', list: [1, '12345678901234567891'] });
  await expect(publish({}, '', 'n=2')).rejects.toThrow('undeclared step output "n"');
});

describe('map-form output', () => {
  test.each<[OutputSource, string, string]>([
    [{ from: 'literal', value: { a: ['${params.name}', 1] } }, '', '{"a":["report",1]}'],
    [{ from: 'stdout', decode: 'text' }, ' ${params.name}\n', '"${params.name}"'],
    [{ from: 'stderr', decode: 'text' }, '', '"warned"'],
    [{ from: 'file', path: '${params.name}.json', decode: 'json', select: '.n' }, '', '1'],
    [{ from: 'stdout', decode: 'json', select: '.a[0]' }, '{"a":[12345678901234567891]}', '12345678901234567891'],
    [{ from: 'stdout', decode: 'json', select: '.a | length' }, '{"a":[1,2]}', '2'],
    [{ from: 'stdout', decode: 'json', select: '.none' }, '{}', 'null'],
    [
      { from: 'stdout', decode: 'yaml' },
      'id: 12345678901234567891\non: 2026-01-02\n7: 0x10',
      '{"7":16,"id":12345678901234567891,"on":"2026-01-02"}',
    ],
    [{ from: 'stdout', decode: 'yaml', select: '.b' }, 'a: &a {k: 1.50}\nb: {<<: *a}', '{"k":1.5}'],
  ])('reads %j', async (source, stdout, json) => {
    const published = await publish({ fields: fields({ x: source }) }, stdout);
    expect(published).toMatchObject({ output: `{"x":${json}}`, exported: ['x'] });
    expect(stepValuesOf(published).outputsJson).toBe(`{"x":${json}}`);
  });

  const bomb = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}]`).join('\n');
  test.each<[OutputSource, string, string]>([
    [{ from: 'file', path: 'none', decode: 'text' }, '', 'output.x: failed to read file "none"'],
    [{ from: 'stdout', decode: 'json' }, '{} {}', 'output.x: failed to decode JSON'],
    [{ from: 'stdout', decode: 'yaml' }, 'a: [', 'output.x: failed to decode YAML'],
    [{ from: 'stdout', decode: 'yaml' }, `k0: &k0 a\n${bomb}`, 'limit on alias expansion'],
    [{ from: 'stdout', decode: 'json', select: '.a.b' }, '{"a":1}', 'failed to resolve select path ".a.b"'],
    [{ from: 'stdout', decode: 'json', select: '.a |' }, '{}', 'failed to resolve select path'],
  ])('fails on %j', async (source, stdout, message) => {
    await expect(publish({ fields: fields({ x: source }) }, stdout)).rejects.toThrow(message);
  });
});

test('stdout.outputs publishes fields, or each key of an object', async () => {
  const spread = { fromStdout: { spread: { decode: 'json', select: '.r' } } } as const;
  const published = await publish(spread, '{"r":{"ok":true,"__proto__":"key"}}');
  expect(JSON.stringify(published)).toBe(
    '{"outputs":{"ok":"true","__proto__":"key"},"jsonOutputs":["ok"],"exported":["ok","__proto__"]}',
  );
  await expect(publish(spread, '{"r":[]}')).rejects.toThrow('must be an object');
  const named = { fromStdout: { fields: fields({ n: { from: 'stdout', decode: 'text' } }) } };
  expect(await publish(named, '7\n')).toEqual({ outputs: { n: '7' }, exported: ['n'] });
});

describe('output_schema', () => {
  const schema = { type: 'object', required: ['ok'], properties: { ok: { type: 'boolean' } } };

  test('makes stdout the output document, beside the raw variable', async () => {
    expect(await publish({ schema, variable: 'RAW' }, '{ "ok": true }\n')).toEqual({
      variables: { RAW: '{ "ok": true }' },
      output: '{"ok":true}',
      outputs: { ok: 'true' },
      jsonOutputs: ['ok'],
    });
  });

  test('only checks when there is a map-form output', async () => {
    const spec = { schema, fields: fields({ x: { from: 'literal', value: 1 } }) };
    expect(await publish(spec, '{"ok":true}')).toMatchObject({ output: '{"x":1}', outputs: { x: '1' } });
    await expect(publish(spec, '{}')).rejects.toThrow('does not match');
  });

  test.each([
    [' \n', /^output_schema requires stdout to contain a JSON value matching the schema$/],
    ['```json\n{"ok":true}\n```', /^failed to decode stdout JSON for output_schema/],
    ['{"ok":true}\n{"ok":true}', /^failed to decode stdout JSON for output_schema/],
    ['{"ok":"private"}', /^stdout JSON does not match output_schema$/],
  ])('refuses %j', async (stdout, message) => {
    await expect(publish({ schema }, stdout)).rejects.toThrow(message);
  });
});

test.each<[Partial<OutputSpec>, boolean, boolean]>([
  [{ fields: fields({ x: { from: 'literal', value: 1 } }) }, false, false],
  [{ variable: 'OUT' }, true, false],
  [{ schema: {} }, true, false],
  [{ fromStdout: { spread: { decode: 'json' } } }, true, false],
  [{ fields: fields({ x: { from: 'stderr', decode: 'text' } }) }, false, true],
])('capturedStreams, row %#', (spec, stdout, stderr) => {
  expect(capturedStreams({ declared: [], ...spec })).toEqual({ stdout, stderr });
});

test('a later part replaces an output and its type', () => {
  const merged = mergePublished(publishValues({ a: 1, b: null }, true), publishValues({ a: '2', c: [3] }, false));
  expect(outputsOf(merged)).toEqual({ a: '2', b: null, c: [3] });
  expect(merged.exported).toEqual(['a', 'b']);
});
