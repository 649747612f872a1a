import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Failure } from './failure.ts';
import { findReferences } from './references.ts';
import { resolveJson, resolveText } from './resolve.ts';
import { mapOf, scopeOf } from './scope.fixture.ts';
import { insertIntoScript, insertIntoShell } from './shell/insert.ts';

const scope = scopeOf(
  {
    consts: { zone: 'eu' },
    params: { tier: 'gold', run: 'mine', trap: '${env.TOKEN} $TOKEN \\$x', note: 'a "b"\nc', 1: 'first' },
    variables: {
      V: 'value',
      EMPTY: '',
      TOKEN: 'private',
      FILE: 'dir/sub/a.tar.gz',
      ACCENT: 'é😀z',
      QUOTED: 'a "b"\nc\\',
      ESCAPED: 'a\\nb',
      DOC: '{"b":[1,{"z":1,"a":"x"}],"s":"text","no":null,"ok":true,"a-b":2}',
      NUMBERS:
        '{"id":12345678901234567891,"m":1000000,"e":1e21,"f":0.12345678901234567890123,"w":2.50,"l":[9007199254740993]}',
      build: '{"stdout":"variable","other":"fallback"}',
      run: '{"id":"shadow"}',
    },
    inherited: { HOME: '/home/me' },
    context: { 'run.id': 'r1', 'attempt.started_at': 'noon', 'step.repeat_index': '0' },
    steps: {
      build: {
        stdoutPath: '/logs/b.out',
        stderrPath: '/logs/b.err',
        exitCode: 0,
        output: '{"a":["é😀z"]}',
        outputs: { dir: 'out' },
        outputsJson: '{"dir":"out"}',
      },
      fan: { outputsJson: '[{"n":1}]' },
      context: { output: 'gathered' },
    },
  },
  {
    paramsJson: '{"tier":"gold"}',
    declaredParams: new Set(['tier', 'optional']),
    item: { as: 'host', index: 2, key: 'k', value: { port: 80, tags: ['a'] } },
  },
);

describe('resolveText', () => {
  test.each([
    ['${consts.zone}-${params.tier} ${params}', 'eu-gold {"tier":"gold"}'],
    ['${env.V} ${env.HOME} $HOME', 'value /home/me $HOME'],
    ['${steps.build.outputs.dir}', 'out'],
    ['${context.run.id} ${run.id} ${run.started_at} ${context.step.repeat_index}', 'r1 r1 noon 0'],
    ['${foreach.index} ${foreach.key} ${foreach.host.port} ${foreach.host}', '2 k 80 {"port":80,"tags":["a"]}'],
    ["'${params.tier}' '${build.exit_code}'", "'gold' '0'"],
    ['${params.trap}', '${env.TOKEN} $TOKEN \\$x'],
    ['${EMPTY:-${params.trap}}', '${env.TOKEN} $TOKEN \\$x'],
    ['\\${params.tier} \\\\${params.tier} \\\\\\${params.tier}', '${params.tier} \\\\gold \\\\${params.tier}'],
    ['\\$V \\\\$V \\$5 \\${build.stdout}', '$V \\\\value $5 ${build.stdout}'],
    ['$V ${V}s $V.txt $$V', 'value values value.txt $value'],
    ['$1 ${1} $1x $2', 'first first $1x $2'],
    ["'$V ${V}' $V '$V", "'$V ${V}' value 'value"],
    ["Don't skip $V, it's ${V}'s turn, $V's", "Don't skip value, it's value's turn, value's"],
    ['${build.stdout} ${build.stderr} ${build.exitCode} ${build.other}', '/logs/b.out /logs/b.err 0 fallback'],
    ['${build.output} ${build.outputs}', '{"a":["é😀z"]} {"dir":"out"}'],
    ['${build.output.a[0]} ${build.outputs.dir} ${fan.outputs[0].n}', 'é😀z out 1'],
    ['${build.output:7:2} ${build.stdout:6} [${build.output:99}]', 'é😀 b.out []'],
    ['${context.output}', 'gathered'],
    ['${DOC.s} ${DOC.b} ${DOC.b[-1].a} ${DOC.no} ${DOC.ok} ${DOC."a-b"}', 'text [1,{"a":"x","z":1}] x null true 2'],
    ['$DOC.b[0] $DOC.s', '1 text'],
    ['${DOC.b | length} ${DOC.b[]}', '2 1'],
    ['${NUMBERS.id} ${NUMBERS.l} ${NUMBERS.f}', '12345678901234567891 [9007199254740993] 0.12345678901234567890123'],
    ['${NUMBERS.m} ${NUMBERS.e} ${NUMBERS.w}', '1000000 1000000000000000000000 2.5'],
    ['${NUMBERS.l | first} ${NUMBERS.l | length}', '9007199254740993 1'],
  ])('%s', async (text, resolved) => {
    expect(await resolveText(text, scope)).toBe(resolved);
  });

  test.each([
    '$params.tier $env.V',
    '${steps.build.outputs.dir.x} ${steps.a-b.outputs.x} ${step.a.b} ${consts.zone.b}',
    '${params.optional} ${params.1} ${consts.none} ${steps.build.outputs.none} ${context.run.status}',
    '${step.repeat_index} ${attempt.started_at} ${foreach.other} ${foreach.host.constructor}',
    '$UNSET ${UNSET} ${UNSET:-x} ${UNSET:-$V} ${#UNSET} $constructor ${__proto__.a}',
    '${V.a} ${DOC.none} ${DOC.s.deeper} ${DOC.constructor} ${DOC.b | nonsense} ${fan.output}',
    '${V ${V:x} ${V/a/b} ${} $ $(date) `date`',
  ])('leaves %s as written', async (text) => {
    expect(await resolveText(text, scope)).toBe(text);
  });

  test.each([
    ['${V:-w} ${EMPTY:-w} [${EMPTY-w}]', 'value w []'],
    ['${V:+w} [${EMPTY:+w}] ${EMPTY+w}', 'w [] w'],
    ['${V:?w} ${V:=w} [${EMPTY?w}${EMPTY=w}]', 'value value []'],
    ['${EMPTY:?w} ${V:-w} $V ${params.tier}', '${EMPTY:?w} ${V:-w} value gold'],
    ['${EMPTY:=w} ${#V} [$EMPTY]', '${EMPTY:=w} ${#V} []'],
    ['${V:1} ${V:1:2} ${V: -2} ${V:(-3):2} ${V:1:-1} [${V:9}] ${V:0:99}', 'alue al ue lu alu [] value'],
    ['${ACCENT:2:4} ${#ACCENT}', '😀 3'],
    ['${FILE#*/} ${FILE##*/} ${FILE%.*} ${FILE%%.*}', 'sub/a.tar.gz a.tar.gz dir/sub/a.tar dir/sub/a'],
    ['${V#[a-z]?} ${V%[!a-d]} ${V#[[:alpha:]]} ${V#x} ${V#[} ${V#\\v}', 'lue valu alue value value alue'],
    ['${EMPTY:-${EMPTY:-$V}}! ${FILE#${FILE%/*}/}', 'value! a.tar.gz'],
    ['${UNSET:-${params.tier}}', '${UNSET:-gold}'],
  ])('applies the operators of %s', async (text, resolved) => {
    expect(await resolveText(text, scope)).toBe(resolved);
  });

  test.each([
    ['{"k": "${QUOTED}"}', '{"k": "a \\"b\\"\\nc\\\\"}'],
    ['.name == "${QUOTED}"', '.name == "a \\"b\\"\\nc\\\\"'],
    [`-d '{"k": "\${V}"}' '"\${V}"'`, `-d '{"k": "value"}' '"\${V}"'`],
    ['{"k": "note: ${params.note}", "l": ${DOC.b[1]}}', '{"k": "note: a \\"b\\"\\nc", "l": {"a":"x","z":1}}'],
    ['["${env.ESCAPED}", "${ESCAPED}"]', '["a\\nb", "a\\\\nb"]'],
    ['[draft] "${params.note}"', '[draft] "a "b"\nc"'],
  ])('keeps the quotes of %s sound', async (text, resolved) => {
    expect(await resolveText(text, scope)).toBe(resolved);
  });

  test.each([
    ['Fix "${QUOTED}".', { emptyParams: true }, 'Fix "a "b"\nc\\".'],
    ['Send {"k": "${ESCAPED}"}', { emptyParams: true }, 'Send {"k": "a\\\\nb"}'],
    ['[${params.optional}]', { emptyParams: true, unresolved: 'fail' }, '[]'],
    ['$HOME $OUTER ${env.OUTER} $V', { host: mapOf({ OUTER: 'o', V: 'x', HOME: 'x' }) }, '/home/me o o value'],
    ['\\$V \\${params.tier}', { keepsDollarEscape: true }, '\\$V ${params.tier}'],
    ['$UNSET ${user.name} \\${params.none}', { unresolved: 'fail' }, '$UNSET ${user.name} ${params.none}'],
    ['$V.txt', { unresolved: 'fail-paths-too' }, 'value.txt'],
  ] as const)('%s with %j', async (text, options, resolved) => {
    expect(await resolveText(text, scope, options)).toBe(resolved);
  });

  test.each([
    ['${steps.build.outputs.dri}', 'fail', 'published no output "dri" (it published: dir)'],
    ['${steps.none.outputs.dir}', 'fail', 'no step with the id "none"'],
    ['${params.optional}', 'fail', 'give the param "optional" a value'],
    ['${params.none}', 'fail', 'no param is named "none"'],
    ['${consts.none}', 'fail', 'no const is named "none"'],
    ['$UNSET', 'fail-variables-too', 'variable UNSET'],
    ['${env.UNSET}', 'fail', 'no value'],
    ['${context.run.status}', 'fail', 'no value'],
    ['${steps.build.output.dir}', 'fail', 'write ${steps.ID.outputs.NAME}'],
    ['${build.output.b}', 'fail', 'the output of "build" has nothing at that path'],
    ['${biuld.output.a}', 'fail', 'no step with the id "biuld"'],
    ['${V.verdict}', 'fail', 'V is not JSON'],
    ['${EMPTY.verdict}', 'fail', 'EMPTY is empty'],
    ['${UNSET.verdict}', 'fail-paths-too', 'no step upstream has set UNSET'],
  ] as const)('fails on %s', async (text, unresolved, why) => {
    const resolving = resolveText(`a/${text}/b`, scope, { unresolved });
    await expect(resolving).rejects.toThrow(`unresolved reference ${text}: `);
    await expect(resolving).rejects.toThrow(why);
  });

  test('fails on a path without braces, and on an output that was never set', async () => {
    const outputs = { ...scope, isOutput: (name) => name === 'V' || name === 'SKIPPED' };
    await expect(resolveText('$DOC.none', scope, { unresolved: 'fail' })).rejects.toThrow('$DOC.none: DOC has nothing');
    await expect(resolveText('$V.a', outputs, { unresolved: 'fail-paths-too' })).rejects.toThrow('V is not JSON');
    await expect(resolveText('${SKIPPED.a}', outputs, { unresolved: 'fail' })).rejects.toThrow('has set SKIPPED');
  });

  test('hides named outputs, but not the short forms, from a handler', async () => {
    const text = '${steps.build.outputs.dir} ${build.outputs.dir}';
    expect(await resolveText(text, { ...scope, hidesNamedOutputs: true })).toBe('${steps.build.outputs.dir} out');
  });

  test('refuses to compute with an integer that jq would round', async () => {
    await expect(resolveText('${NUMBERS.id + 1}', scope)).rejects.toThrow('too large for jq');
  });

  test('refuses nesting past its limits', async () => {
    await expect(resolveText(`${'${EMPTY:-'.repeat(5000)}${'}'.repeat(5000)}`, scope)).rejects.toThrow('limit of 64');
    const deep = scopeOf({ variables: { D: `${'['.repeat(5000)}${']'.repeat(5000)}` } });
    await expect(resolveText('${D.[0]}', deep)).rejects.toThrow('limit of 1000');
  });
});

test('resolveJson resolves every string, and no key', async () => {
  const value = JSON.parse('{"$V":["$V",1,null,{"__proto__":"${params.tier}"}]}');
  expect(JSON.stringify(await resolveJson(value, scope))).toBe('{"$V":["value",1,null,{"__proto__":"gold"}]}');
});

test('no text crashes a resolver, or has an inserted value scanned', async () => {
  const pieces = [
    ...'${}\\\'"`.:-#%[]()*? \n',
    ...[
      '${',
      '${V',
      '${EMPTY:-',
      '$V',
      '$1',
      '${1',
      '$((',
      '$(',
      "<<'E'\n",
      '\nE\n',
      '${params.trap}',
      '${consts.zone}',
    ],
  ];
  const refused = (error: unknown) => {
    if (error instanceof Failure) return '';
    throw error;
  };
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...pieces), { maxLength: 25, size: 'max' }), async (parts) => {
      const text = parts.join('');
      for (const reference of findReferences(text)) expect(text).toContain(reference.text);
      expect(await resolveText(text, scope)).not.toContain('private');
      expect(await insertIntoScript(text, scope, { expandsVariables: true }).catch(refused)).not.toContain('TOKEN');
      const shell = insertIntoShell(text, scope, { oneLine: false }).then((inserted) => inserted.text, refused);
      expect(await shell).not.toMatch(/TOKEN|_reprise_\d+_/);
    }),
    { seed: 4, numRuns: 2000 },
  );
});
