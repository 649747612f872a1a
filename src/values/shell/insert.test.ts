import { describe, expect, test } from 'vitest';
import { scopeOf } from '../scope.fixture.ts';
import { insertIntoScript, insertIntoShell } from './insert.ts';
import { runInShell } from './shell.fixture.ts';

const scope = scopeOf({
  consts: { code: 'echo a; echo b', open: "'", lines: 'a\nb' },
  params: {
    1: 'one; two',
    n: '3',
    words: 'a  b',
    empty: '',
    key: 'some-key',
    dir: '~/src',
    plain: 'echo hi',
    check: 'true && false',
    setting: 'A=1',
    lines: 'a\nb',
    subscript: 'a[$(touch ran)]',
    nul: 'a\0b',
    title: 'a "b" $(touch ran) `c`',
  },
  variables: {
    V: 'a "b"',
    PLAIN: 'plain',
    DIR: '~/src',
    CHECK: 'echo a && echo b',
    DOC: '{"a":{"b":"x; \\"y\\""}}',
    _reprise_1: 'mine',
  },
  steps: { build: { exitCode: 2, stdoutPath: '/logs/a b.out' } },
});

describe.each(['sh', 'bash'])('under %s', (shell) => {
  test.each([
    [`printf '%s\\n' "\${params.title}"`, 'a "b" $(touch ran) `c`\n'],
    ["printf '[%s]' ${params.words} ${params.empty}", '[a][b]'],
    ["printf %s '.[] | select(.n > ${params.n})'", '.[] | select(.n > 3)'],
    ['touch 3a 3b; echo ${params.n}*; rm 3a 3b', '3a 3b\n'],
    ['test \'${build.exit_code}\' = 2 && echo "${build.stdout}"', '/logs/a b.out\n'],
    ['bash -c "$CHECK"; sh -c "${env.CHECK}"', 'a\nb\na\nb\n'],
    ['${params.plain} there; env ${params.setting} ${params.plain}', 'hi there\nhi\n'],
    ['${consts.code}', 'a\nb\n'],
    ["echo ${consts.open}${params.words}'", 'a  b\n'],
    ['echo "${DOC.a.b}" $DOC.a.b', 'x; "y" x; "y"\n'],
    [
      "echo '${params.none} ${steps.a.outputs.b} \\${params.n}' \\$V '$V' $PLAIN.txt",
      '${params.none} ${steps.a.outputs.b} ${params.n} $V $V plain.txt\n',
    ],
    ['PLAIN=changed; echo "${PLAIN}" ${env.PLAIN}', 'changed plain\n'],
    [`echo "$1" \${1} '$1' "\${1:-none}" \${#1} "\${2:-none}"`, 'one; two one; two $1 one; two 8 none\n'],
    ['f() { echo "$1"; }; f own', 'own\n'],
    ["cat <<'E'\n$1 ${#1} ${1:-a} ${params.n}\nE", '$1 ${#1} ${1:-a} 3\n'],
    ['echo $DIR ${DIR}/a "$DIR" ${params.dir}', '/home/me/src /home/me/src/a ~/src /home/me/src\n'],
    ['DIR=other; echo $DIR', 'other\n'],
    ['echo $(( ${params.n} * 2 )) $(( $(printf %s "${params.words}" | wc -c) ))', '6 4\n'],
    [`echo "$\${params.n}" '$\${params.n}' \\$\${params.n}`, '$3 $3 $3\n'],
    [`printf %s '{"k": "\${V}", "l": "\${DOC.a.b}"}' '"\${V}"'`, '{"k": "a \\"b\\"", "l": "x; \\"y\\""}"${V}"'],
    ['cat <<E\n{"k": "${V}"} "${V}"\nE', '{"k": "a \\"b\\""} "a "b""\n'],
    ['echo $_reprise_1 ${params.n}', 'mine 3\n'],
    ['case 3 in ${params.n}) echo match;; esac', 'match\n'],
  ])('%s', async (text, stdout) => {
    expect(await runInShell(shell, text, scope)).toEqual({ stdout, stderr: '', files: [] });
  });
});

test.each([
  ['echo {1..${params.n}}', '1 2 3\n'],
  ['a=(w x y z); s=abcdef; [[ ${params.n} -gt 2 ]] && echo ${a[${params.n}]} ${s:${params.n}}', 'z def\n'],
  ['declare -A m=([${params.key}]=found); echo "${m[${params.key}]}"', 'found\n'],
  ['x="${params.subscript}"; echo "$x" $(( ${#x} ))', 'a[$(touch ran)] 15\n'],
])('under bash: %s', async (text, stdout) => {
  expect(await runInShell('bash', text, scope)).toEqual({ stdout, stderr: '', files: [] });
});

describe('insertIntoShell', () => {
  const insert = (text: string, options = {}) => insertIntoShell(text, scope, { oneLine: true, ...options });

  test('puts no value in the text, and names each value once', async () => {
    expect(await insert(`echo "\${params.lines}" '\${params.lines}' $V # \${params.lines}`)).toEqual({
      text: `echo "\${_reprise__1}" ''"\${_reprise__1}"'' $V # \${params.lines}`,
      values: new Map([['_reprise__1', 'a\nb']]),
    });
  });

  test.each(['echo ${params.lines}', 'x=${params.lines}', 'echo "$(echo ${params.lines})"', 'echo "${consts.lines}"'])(
    'refuses a line break in %s',
    async (text) => {
      await expect(insert(text)).rejects.toThrow('resolved command text contains a line break');
      await expect(insert(text, { oneLine: false })).resolves.toHaveProperty('text');
    },
  );

  test.each([
    '§',
    'true && § --flag',
    'if ! A=1 §; then :; fi',
    'echo "$(§)"',
    '${params.empty} §',
    '${NONE:-§}',
    'timeout ${params.n} env A=1 §',
  ])('never half runs %s', async (text) => {
    await expect(insert(text.replace('§', '${params.check}'))).rejects.toThrow('sh -c "${params.check}"');
  });

  test('never half runs a variable in a check', async () => {
    await expect(insert('$CHECK', { isCheck: true })).rejects.toThrow('sh -c "$CHECK"');
    expect((await insert('sh -c "$CHECK"', { isCheck: true })).text).toBe('sh -c "$CHECK"');
  });

  test.each([
    'echo $(( § + 1 ))',
    'echo "$[ § ]"',
    '(( x = "§" ))',
    'for ((i = 0; i < §; i++)); do :; done',
    '[[ "§" -gt 1 ]]',
    "[[ 1 -eq '§' ]]",
    'echo ${x:§}',
    'echo "${x:0:§}"',
    'echo ${a[§]}',
    'a[§]=1',
    'a=([§]=1)',
    'echo $(( ${x:-§} ))',
    'cat <<E\n$(( § ))\nE',
    'echo `echo \\$(( § ))`',
  ])('wants an integer in %s', async (text) => {
    for (const reference of ['${params.subscript}', '${params.key}', '${params.empty}']) {
      await expect(insert(text.replace('§', reference))).rejects.toThrow(`${reference} is used in shell arithmetic`);
    }
    await expect(insert(text.replace('§', '${params.n}'))).resolves.toHaveProperty('values.size', 1);
  });

  test.each([
    'n="§"; (( n > 1 ))',
    'n="§"; echo $(( $n ))',
    'n="§"; [[ n -gt 1 ]]',
    'declare -i n="§"',
    'declare -A m; echo ${m[§]}',
    '[[ -v "§" ]]',
    'printf -v "§" a',
    'unset "§"',
  ])('lets no subscript run through %s', async (text) => {
    await expect(insert(text.replace('§', '${params.subscript}'))).rejects.toThrow('would run its value');
  });

  test('is safe with text that does not parse', async () => {
    await expect(insert('for x (a b) echo ${params.n}')).rejects.toThrow('does not parse');
    await expect(insert('echo "${params.subscript}"; for x (a b) :')).rejects.toThrow('does not parse');
    expect((await insert('echo "${params.title}"; for x (a b) :')).text).toBe('echo "${_reprise__1}"; for x (a b) :');
  });

  test.each([
    ['echo "${params.nul}"', 'NUL'],
    ["x=`cat <<'E'\n\\$ ${params.n}\nE\n`", 'use $( ) there'],
  ])('refuses %j', async (text, message) => {
    await expect(insert(text)).rejects.toThrow(message);
  });
});

describe('insertIntoScript', () => {
  test.each([
    ["print(${params.n}, '${params.words}', ${consts.code})", false, "print(3, 'a  b', echo a; echo b)"],
    ['$PLAIN "${PLAIN}" $V \\$PLAIN ${params.none}', false, '$PLAIN "plain" $V \\$PLAIN ${params.none}'],
    ["$PLAIN '$V' ${PLAIN:1} \\$PLAIN \\${params.n}", true, "plain '$V' lain \\$PLAIN ${params.n}"],
  ])('%s', async (text, expandsVariables, resolved) => {
    expect(await insertIntoScript(text, scope, { expandsVariables })).toBe(resolved);
  });

  test.each([
    ['print("${params.title}")', "env: {VALUE: '${params.title}'}"],
    ['print("${params.lines}")', 'from the environment'],
    ['print($V)', 'os.environ["V"]'],
    ['print(${PLAIN:+$V})', 'from the environment'],
  ])('refuses %s', async (text, hint) => {
    await expect(insertIntoScript(text, scope, { expandsVariables: true })).rejects.toThrow(hint);
  });
});
