import { describe, expect, it } from 'vitest';
import { Failure } from './failure.ts';
import { runJq } from './jq.ts';

describe('runJq', () => {
  it.each([
    ['.a', { a: ' é😀\n' }, [' é😀\n']],
    ['.[]', [1, null, [2], { b: false }], [1, null, [2], { b: false }]],
    ['.', 'text', ['text']],
    ['.', null, [null]],
    ['-length', [1], [-1]],
    ['', 1, [1]],
    ['empty', 1, []],
    ['debug | empty', 1, []],
    ['def twice: . * 2; twice # a comment', 2, [4]],
    ['1, halt, 2', null, [1]],
    ['env, $ENV', null, [{}, {}]],
    ['[inputs]', 1, [[]]],
  ])('%s', async (program, input, results) => {
    expect(await runJq(program, input)).toEqual(results);
  });

  it('binds arguments of any size and name', async () => {
    const args = JSON.parse(`{"n": 2, "__proto__": "p", "long": "${'x'.repeat(40_000)}"}`);
    expect(await runJq('$n, $__proto__, ($long | length), $ARGS.named.n', null, args)).toEqual([2, 'p', 40_000, 2]);
  });

  it.each([
    ['1, error("late")', 'jq: late'],
    ['.a', 'jq: Cannot index number with'],
    ['1, ("why" | halt_error)', 'jq: why'],
    ['"" | halt_error', 'halt_error'],
    ['.a |', 'invalid program: syntax error, unexpected end'],
    ['.\n| nope', 'invalid program: line 2: nope/0 is not defined'],
    ['import "package" as $p; $p', 'invalid program'],
    ['"x" * 1000000000 | . + . + . + . | length', 'out of memory'],
    [`"${'x'.repeat(600_000)}"`, 'limit of 512 KiB'],
    ['.\0', 'NUL'],
  ])('fails, case %#', async (program, message) => {
    const error = await runJq(program, 1).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Failure);
    expect(error.message).toContain(message);
    expect(await runJq('. + 1', 1)).toEqual([2]);
  });

  it('refuses a variable name that would be code', async () => {
    await expect(runJq('.', 1, { 'a | b': 1 })).rejects.toThrow('not a valid variable name');
  });

  it('leaves the process as it was, even when calls overlap', async () => {
    const state = () => [process.exitCode, process.eventNames().map((name) => process.listenerCount(name))];
    const before = state();
    await Promise.allSettled(['error', '.', '(', 'error', '.'].map((program) => runJq(program, 1)));
    expect(state()).toEqual(before);
  });
});
