import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import type { JsonObject } from '../../values/json.ts';
import { failureOf, loadAction, testAttempt } from '../attempt.fixture.ts';
import { jqFilter } from './jq-filter.ts';

async function filter(written: JsonObject, attempt = testAttempt()) {
  const { errors, loaded } = loadAction(jqFilter, written);
  expect(errors).toEqual([]);
  await jqFilter.run(loaded, attempt);
  return attempt.out();
}

describe('jq.filter', () => {
  it.each<[JsonObject, string]>([
    [{ filter: '.', data: { b: [1], a: 'é' } }, '{\n    "a": "é",\n    "b": [\n        1\n    ]\n}\n'],
    [{ filter: '.[]', data: '["a", null]' }, '"a"\nnull\n'],
    [
      { filter: '.[]', data: [' a\n', null, { b: 1, a: [] }, 'null', ''], raw: true },
      ' a\n\n\n{"a":[],"b":1}\nnull\n\n',
    ],
    [{ filter: 'empty', data: {} }, ''],
    [{ filter: '.id', data: '{"id": 12345678901234567890123}' }, '12345678901234567890123\n'],
    [{ filter: '.', data: '[3.0, -1.50, 1e3, "\\"1.0", true]', raw: true }, '[3,-1.5,1000,"\\"1.0",true]\n'],
    [{ filter: '[$n, $s, $l]', data: {}, raw: true, args: { $n: 1, s: '1', l: [true] } }, '[1,"1",[true]]\n'],
    [{ filter: 'env.PATH, $ENV.HOME', data: {} }, 'null\nnull\n'],
  ])('%j', async (written, output) => {
    expect(await filter(written)).toBe(output);
  });

  it.each([{ input: 'in é.json' }, { data: 'file://in é.json' }])(
    "reads %j from the step's directory",
    async (source) => {
      const attempt = testAttempt();
      writeFileSync(join(attempt.cwd, 'in é.json'), '\ufeff{\r\n"id": 9007199254740993\r\n}\r\n');
      expect(await filter({ filter: '.id', ...source }, attempt)).toBe('9007199254740993\n');
    },
  );

  it.each<[JsonObject, string]>([
    [{}, 'no input provided'],
    [{ input: 'absent.json' }, 'no such file'],
    [{ input: '.' }, 'not a regular file'],
    [{ input: 'wide.json' }, 'not UTF-8'],
    [{ input: 'huge.json' }, 'limit of 64 MiB'],
    [{ data: '1, 2' }, 'with.data is not valid JSON'],
    [{ data: '' }, 'with.data is not valid JSON'],
    [{ data: {}, filter: '.[' }, 'invalid program'],
    [{ data: [1, 'a'], filter: '.[] + 1' }, 'cannot be added'],
    [{ data: {}, filter: 'def f: [f]; f' }, 'out of memory'],
    [{ data: {}, args: { a: 1, $a: 2 } }, 'both "a" and "$a"'],
  ])('fails on %j and writes nothing', async (written, message) => {
    const attempt = testAttempt();
    writeFileSync(join(attempt.cwd, 'wide.json'), Buffer.from('\ufeff{}', 'utf16le'));
    writeFileSync(join(attempt.cwd, 'huge.json'), '');
    truncateSync(join(attempt.cwd, 'huge.json'), 65 * 2 ** 20);
    expect(await failureOf(filter({ filter: '.', ...written }, attempt))).toContain(message);
    expect(attempt.out()).toBe('');
  });

  it('does not read a file that a resolved value names', async () => {
    const attempt = testAttempt();
    writeFileSync(join(attempt.cwd, 'private.json'), '1');
    const run = jqFilter.run({ filter: '.', data: 'file://private.json' }, attempt);
    expect(await failureOf(run)).toContain('cannot name a file; use with.input');
  });

  it('stops a program that never ends', async () => {
    const attempt = testAttempt();
    const failure = failureOf(filter({ filter: 'until(false; .)', data: {} }, attempt));
    await setTimeout(500);
    attempt.stop();
    expect(await failure).toBe('jq.filter was stopped');
  });

  it('checks its inputs at load', () => {
    expect(loadAction(jqFilter, { data: {} }).errors).toEqual([expect.stringContaining('filter is required')]);
    expect(loadAction(jqFilter, { filter: '.', data: {}, input: 'a' }).errors).toEqual([
      expect.stringContaining('does not allow both with.data and with.input'),
    ]);
    expect(loadAction(jqFilter, { filter: '.', extra: 1 })).toMatchObject({ errors: [], warnings: { length: 1 } });
  });

  it('leaves the filter unresolved once args is present', () => {
    expect(jqFilter.literalInputs?.({ filter: '.' })).toEqual([]);
    expect(jqFilter.literalInputs?.({ filter: '.', args: {} })).toEqual(['filter']);
  });
});
