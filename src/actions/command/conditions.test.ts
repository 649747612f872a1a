import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../attempt.fixture.ts';
import { checkConditions } from './conditions.ts';
import { evaluateText } from './evaluate.ts';
import { processAttempt, runBody, type Setting } from './launch.fixture.ts';

const command = (text: string, negate = false) => ({ kind: 'command', text, negate });
const value = (text: string, expected: string, negate = false) => ({ kind: 'value', text, expected, negate });
const evaluated = (text: string, expected: string) => ({ kind: 'eval', text, expected, negate: false });
const route = (router: string, ...patterns: string[]) => ({ kind: 'route', router, patterns, negate: false });

describe('conditions', () => {
  test.each<[string, object[], Setting]>([
    ['met', [], {}],
    ['met', [command('false; true')], {}],
    ['met', [command('false', true)], {}],
    ['met', [command('test "${params.p}" = \'a; b\'')], { params: { p: 'a; b' } }],
    ['met', [command('[[ a == a ]]')], { step: { body: runBody('x', ['bash'], ['jq']) } }],
    ['met', [command('test ${#BIG} = 200000')], { variables: { BIG: 'x'.repeat(200_000) } }],
    ['met', [value('$(echo a)', '$(echo a)')], {}],
    ['met', [value('$N', 'num:>${params.p}')], { variables: { N: '3' }, params: { p: '2' } }],
    ['met', [evaluated('$(echo a)', 'a')], {}],
    ['met', [route('triage', 'low', 're:^h')], {}],
    ['unmet', [command('true'), command('no-such-program')], {}],
    ['unmet', [command('true', true)], {}],
    ['unmet', [command('false | true')], { root: ['bash', '-o', 'pipefail'] }],
    ['unmet', [value('$HOST', 'h')], { host: { HOST: 'h' } }],
    ['unmet', [route('triage', 'low')], {}],
    ['unmet', [route('skipped', 're:.*')], {}],
    ['error', [command('false'), value('x', 'num:>1'), command('false')], {}],
    ['error', [value('x', 'num:>1', true)], {}],
    ['error', [evaluated('$(false)', 'a')], {}],
    ['error', [command('true', true)], { root: ['/no/shell'] }],
    ['error', [command('true')], { root: ['bash', '-lc'] }],
    ['error', [command('$CHECK')], { variables: { CHECK: 'true && false' } }],
  ])('%s: %j', async (outcome, conditions, setting) => {
    expect((await checkConditions(conditions, processAttempt(setting))).outcome).toBe(outcome);
  });

  test.each([
    [command('test $SCORE = 1'), 'condition was not met: "test $SCORE = 1" (exit status 1)'],
    [value('${SCORE}', 'good'), 'condition was not met: "${SCORE}" (expected "good", got "unknown")'],
    [value('${SCORE}', 'num:>80'), 'failed to evaluate condition "${SCORE}": numeric comparison'],
    [value('${KEY}', 'x'), 'got "***"'],
  ])('the message for %j', async (condition, message) => {
    const context = processAttempt({ variables: { SCORE: 'unknown' }, secrets: { KEY: 'line 1\nline 2' } });
    expect((await checkConditions([condition], context)).message).toContain(message);
  });

  test('all are checked, and their output is discarded', async () => {
    const context = processAttempt();
    await checkConditions([command('echo a; false'), command('touch second')], context);
    expect(existsSync(`${context.cwd}/second`)).toBe(true);
    expect(context.out()).toBe('');
  });

  test.each(['stopped', 'timed-out'])('a check that is %s is no result, and the last', async (ending) => {
    let probes = 0;
    const probe = async () => ({ ending, exitCode: -1, error: `${ending} ${++probes}` });
    const verdict = await checkConditions([command('a', true), command('b')], { ...processAttempt(), probe });
    expect([verdict.outcome, probes]).toEqual(['error', 1]);
  });
});

describe('eval', () => {
  test.each<[string, Setting, string]>([
    ['a-$(echo " b ")-`echo c; echo d >&2`', {}, 'a-b-c'],
    ['$(echo . >> n; grep -c . n) $(echo . >> n; grep -c . n)', {}, '1 2'],
    ['$(false; echo a)', {}, 'a'],
    ['$(open', {}, '$(open'],
    ['$HOST $(echo $HOST ${env.HOST})', { host: { HOST: 'h' } }, 'h h h'],
    ['${params.p} $(echo "${params.p}")', { params: { p: '$(echo x)' } }, '$(echo x) $(echo x)'],
    ["$(echo '$'X)", { variables: { X: 'again' } }, '$X'],
  ])('%s', async (text, setting, expected) => {
    expect(await evaluateText(text, processAttempt(setting))).toBe(expected);
  });

  test.each([
    ['$(exit 3)', 'failed to execute command "exit 3": exit status 3'],
    ['$(exec sleep 30)', 'timed out after 2s'],
    ['$(echo $(echo a))', 'nested command substitution is not supported'],
  ])('%s fails', async (text, fragment) => {
    expect(await failureOf(evaluateText(text, processAttempt()))).toContain(fragment);
  });
});
