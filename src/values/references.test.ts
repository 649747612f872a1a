import { expect, test } from 'vitest';
import { isManagedVariable } from './context-fields.ts';
import { findBareVariables, findReferences, hasReference, isWholeReference, resolveConsts } from './references.ts';
import { mapOf } from './scope.fixture.ts';
import { splitSubstitutions } from './substitution.ts';

test.each([
  ["'${steps.a.outputs.b}' ${params}", ['steps.a.outputs.b', 'params']],
  [
    '${run.id} ${run.started_at} ${context.no.such.field}',
    ['context.run.id', 'context.attempt.started_at', 'context.no.such.field'],
  ],
  ['${X:-${env._Y}} \\\\${consts.a}', ['env._Y', 'consts.a']],
  ['\\${params.a} $params.a ${params._a} ${consts.a.b} ${steps.a.outputs.b.c} ${run.other} ${a.stdout}', []],
])('findReferences(%j)', (text, paths) => {
  expect(findReferences(text).map(({ path }) => path.join('.'))).toEqual(paths);
});

test('findBareVariables', () => {
  expect(findBareVariables("$A ${B} ${C:-$D} $A '$E' \\$F $1 ${env.G} ${H.a}")).toEqual(['A', 'B', 'C', 'D']);
});

test.each([
  ['${params.a}', true, true],
  ['${a.output.b}', true, true],
  ['$A', true, true],
  ['$A.b', true, true],
  ['${A:-${B}}', true, true],
  ['${A}${B}', true, false],
  ['x$A', true, false],
  ['\\${params.a}', false, false],
  ['$ ${', false, false],
  ['', false, false],
])('%j: has a reference %s, is one %s', (text, has, isWhole) => {
  expect([hasReference(text), isWholeReference(text)]).toEqual([has, isWhole]);
});

test('resolveConsts reads consts alone, once', () => {
  const consts = mapOf({ a: '${consts.b}', b: 'two' });
  expect(resolveConsts('${consts.a} ${consts.b} \\${consts.b} ${consts.c} ${params.a} $b', consts)).toBe(
    '${consts.b} two ${consts.b} ${consts.c} ${params.a} $b',
  );
});

test('isManagedVariable', () => {
  const names = ['DAG_RUN_ID', 'DAG_PARAMS_JSON', 'DAG_PUSHBACK', 'DAGU_OUTPUT_FILE', 'DAG_MINE', 'constructor'];
  expect(names.map(isManagedVariable)).toEqual([true, true, true, true, false, false]);
});

test.each([
  ['a `b` $(c)$(c)', [{ text: 'a ' }, { command: 'b' }, { text: ' ' }, { command: 'c' }, { command: 'c' }]],
  ['$(a \\) b)!', [{ command: 'a \\) b' }, { text: '!' }]],
  ['\\$(a) \\`b\\`', [{ text: '\\$(a) \\`b\\`' }]],
  ['` $(a) $(b', [{ text: '` ' }, { command: 'a' }, { text: ' $(b' }]],
  ['', []],
])('splitSubstitutions(%j)', (text, pieces) => {
  expect(splitSubstitutions(text)).toEqual(pieces);
});

test('splitSubstitutions refuses nesting', () => {
  expect(() => splitSubstitutions('$(a $(b))')).toThrow('nested command substitution is not supported');
});
