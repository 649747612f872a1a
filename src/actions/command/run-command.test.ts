import { describe, expect, test } from 'vitest';
import { failureOf } from '../attempt.fixture.ts';
import { processAttempt, runBody, type Setting } from './launch.fixture.ts';
import { runCommand } from './run-command.ts';

const node = process.execPath;
const hostile = 'a "b" $(touch marker) `c` \'; d';
const exec = (command: string, ...args: string[]) => ({ kind: 'exec', command, args });

async function output(body, setting?: Setting) {
  const attempt = processAttempt(setting);
  await runCommand(body, attempt);
  return attempt.out();
}

describe('command lines', () => {
  test.each<[string, object, Setting, string]>([
    ['the default shell', runBody('x'), {}, 'sh -e -c x'],
    ['a default shell with words', runBody('x'), { defaultShell: 'bash -u' }, 'bash -u -e -c x'],
    ['root arguments alone', runBody('x'), { defaultShellArgs: ['-u'] }, 'sh -u -e -c x'],
    ['a root shell', runBody('x'), { root: ['bash', '-o', 'pipefail'] }, 'bash -o pipefail -e -c x'],
    ['a family in any case', runBody('x'), { root: ['/opt/ZSH'] }, '/opt/ZSH -e -c x'],
    ['an authored -e', runBody('x'), { root: ['sh', '-e'] }, 'sh -e -c x'],
    ['an authored -c', runBody('x'), { root: ['bash', '--norc', '-c'] }, 'bash --norc -e -c x'],
    ["a step's shell", runBody('x', ['dash']), { root: ['bash', '-u'] }, 'dash -c x'],
    [
      'resolved words',
      runBody('x', ['${params.s}', '$F']),
      { params: { s: 'ksh' }, variables: { F: '-u' } },
      'ksh -u -c x',
    ],
    ['another interpreter', runBody('x'), { root: ['python3', '-u'] }, 'python3 -u -c x'],
    ['a script', runBody('x\n'), {}, 'sh -e FILE'],
    ["a script in a step's shell", runBody('#!/bin/other\n', ['bash', '--noprofile']), {}, 'bash --noprofile FILE'],
    ['a script for another interpreter', runBody('x\n'), { root: ['python3'] }, 'python3 FILE'],
    ['a shebang', runBody('#!/bin/bash -u\r\nx\n'), { root: ['nix-shell'] }, '/bin/bash -u FILE'],
    ['a shebang with a reference', runBody('#!${params.p} $X\n'), { params: { p: 'ruby' } }, 'ruby $X FILE'],
    ['a shebang from a const', runBody('${consts.head}\nx'), { consts: { head: '#!ruby' } }, 'ruby FILE'],
    ['no shebang after a space', runBody(' #!ruby\n'), {}, 'sh -e FILE'],
    ['the old interpreter form', { ...runBody('#!ruby\n'), interpreter: ['perl', '-w'] }, {}, 'perl -w FILE'],
    [
      'nix-shell',
      runBody('x', [], ['jq', 'go']),
      { root: ['nix-shell'] },
      'nix-shell -p jq -p go --pure --run set -e; x',
    ],
    ["a step's nix-shell", runBody('x', ['nix-shell', '--impure', '--run']), {}, 'nix-shell --impure --run x'],
  ])('%s', async (_, body, setting, expected) => {
    const lines = [];
    const launch = async ({ commands: [{ program, args }], files = {} }) => {
      lines.push([program, ...args.map((arg) => (arg in files ? 'FILE' : arg))].join(' '));
      return { ending: 'exited', exitCode: 0 };
    };
    await runCommand(body, processAttempt({ ...setting, overrides: { launch } }));
    expect(lines).toEqual([expected]);
  });
});

describe('results', () => {
  test.each<[string, object, Setting, string]>([
    ["no -e in a step's shell", runBody('false; echo x', ['bash']), {}, 'x\n'],
    ['no -e under a shebang', runBody('#!sh\nfalse\necho x\n'), {}, 'x\n'],
    ['no pipefail', runBody('false | echo x'), {}, 'x\n'],
    ['a list shares no shell state', runBody(['A=1; echo $A', 'echo "[$A]"']), {}, '1\n[]\n'],
    [
      'each entry has its own values',
      runBody(['echo ${params.a}', 'echo ${params.b}']),
      { params: { a: '1', b: '2' } },
      '1\n2\n',
    ],
    ['a value is data', runBody('printf %s "${params.t}"'), { params: { t: hostile } }, hostile],
    [
      'also through env',
      runBody('#!/usr/bin/env -S bash -u\nprintf %s "${params.t}"'),
      { params: { t: hostile } },
      hostile,
    ],
    [
      'also through env -i',
      runBody('#!/usr/bin/env -i /bin/sh\nprintf %s "${params.t}"'),
      { params: { t: hostile } },
      hostile,
    ],
    [
      'also in the old form',
      { ...runBody('printf %s "${params.t}"\n'), interpreter: ['sh'] },
      { params: { t: hostile } },
      hostile,
    ],
    ['quoted line breaks', runBody('printf %s "${params.t}"'), { params: { t: 'a\nb' } }, 'a\nb'],
    [
      'a plain value for another language',
      runBody(`#!${node}\nconsole.log("\${params.t} $X")`),
      { params: { t: 'v1.2' }, variables: { X: 'no' } },
      'v1.2 $X\n',
    ],
    ['variables for another shell', runBody('console.log("$X")\n', [node]), { variables: { X: 'yes' } }, 'yes\n'],
    [
      'exec has no shell',
      exec('echo', '*', '|', '$(id)', '$NONE', '$HOST', '${params.t}'),
      { host: { HOST: 'h' }, params: { t: hostile } },
      `* | $(id) $NONE h ${hostile}\n`,
    ],
  ])('%s', async (_, body, setting, expected) => {
    expect(await output(body, setting)).toBe(expected);
  });

  test('a failure has its exit code and the end of stderr, and ends a list', async () => {
    const attempt = processAttempt();
    await expect(runCommand(runBody(['echo a', 'echo why >&2; exit 3', 'echo b']), attempt)).rejects.toMatchObject({
      exitCode: 3,
      message: 'exit status 3\nrecent stderr (tail):\nwhy',
    });
    expect(attempt.out()).toBe('a\n');
  });

  test.each(['echo "${params.t}"', 'true\necho "${params.t}"\n'])('values pass a pure nix-shell: %j', async (run) => {
    const attempt = processAttempt({ root: ['nix-shell'], params: { t: hostile } });
    attempt.write('bin/nix-shell', '#!/bin/sh\nfor last; do :; done\nexec env -i /bin/bash -c "$last"\n');
    await runCommand(runBody(run), attempt);
    expect(attempt.out()).toBe(`${hostile}\n`);
  });

  test.each([
    ['in.txt', 'in.txt'],
    ['~/in.txt', 'home/in.txt'],
    ['${params.name}.txt', 'in.txt'],
  ])('stdin %s reaches every entry', async (stdin, path) => {
    const attempt = processAttempt({ step: { stdin }, params: { name: 'in' } });
    attempt.write(path, 'text\n');
    await runCommand(runBody(['cat', 'cat']), attempt);
    expect(attempt.out()).toBe('text\ntext\n');
  });
});

describe('failures', () => {
  const secrets = { TOKEN: 'hunter2' };

  test.each<[string, object, Setting]>([
    ['-c to be final', runBody('x', ['sh', '-c', '-u']), {}],
    ['only one -c', runBody('x', ['sh', '-c', '-c']), {}],
    ['-c as a separate shell argument', runBody('x', ['bash', '-lc']), {}],
    ['-c as a separate shell argument', runBody('x', ['python3', '-cpass']), {}],
    ['script form cannot be used with shell argument "-c"', runBody('x\n', ['sh', '-c']), {}],
    ['script form cannot be used with shell argument "-es"', runBody('x\n'), { root: ['bash', '-es'] }],
    ['--run to be final', runBody('x', ['nix-shell', '--run', 'y']), {}],
    ['--run as a separate shell argument', runBody('x', ['nix-shell', '--run=y']), {}],
    ['shell_packages can only be used with nix-shell', runBody('x', ['sh'], ['jq']), {}],
    ['resolved to nothing', runBody('x', ['$S']), { variables: { S: '' } }],
    ['contains a line break', runBody(['echo a', 'echo ${params.t}']), { params: { t: 'a\nb' } }],
    ['contains a line break', runBody('print(${consts.t})', ['python3']), { consts: { t: 'a\nb' } }],
    ['cannot paste ${params.t}', runBody('#!python3\nprint("${params.t}")'), { params: { t: hostile } }],
    ['shebang line has no interpreter command', runBody('#! \nx'), {}],
    ['empty path', runBody('cat'), { step: { stdin: '$F' }, variables: { F: '' } }],
    ['stdin: unresolved reference ${params.f}', runBody('cat'), { step: { stdin: '${params.f}' } }],
    ['"${TOKEN}" holds a secret', exec('echo', '${TOKEN}'), { secrets }],
    ['holds a secret', runBody('x', ['sh', '$TOKEN']), { secrets }],
    ['shebang line holds a secret', runBody('#!ruby ${env.TOKEN}\n'), { secrets }],
    ['too long for a command line', exec('echo', '$BIG'), { variables: { BIG: 'x'.repeat(2 ** 17) } }],
    ['holds a NUL', exec('echo', '$N'), { variables: { N: 'a\0b' } }],
    ['reads $N, which holds a NUL', runBody('echo "$N"'), { variables: { N: 'a\0b' } }],
    ['holds a NUL', runBody('echo "${params.n}"'), { params: { n: 'a\0b' } }],
  ])('before anything starts: %s (%#)', async (fragment, body, setting) => {
    const attempt = processAttempt(setting);
    const message = await failureOf(runCommand(body, attempt));
    expect(message).toContain(fragment);
    expect(message).not.toContain('hunter2');
    expect(attempt.launches).toEqual([]);
  });

  test.each<[string, object]>([
    ['exit status 1', runBody('false; echo x')],
    ['exit status 1', runBody('false\necho x\n')],
    ['failed to resolve shebang interpreter "nope": it is not on the step\'s PATH', runBody('#!nope\n')],
    ['failed to resolve shell "/no/sh": it does not exist', runBody('x', ['/no/sh'])],
    ['failed to resolve command "echo x"', exec('echo x')],
  ])('%s (%#)', async (fragment, body) => {
    expect(await failureOf(output(body))).toContain(fragment);
  });
});

describe.each(['sh', 'bash'])('what an environment or a command line cannot hold, in %s', (shell) => {
  const big = `${`${hostile} é\u0001\u0081\\\n`.repeat(6000)}\n\n`;
  const root = [shell];

  test.each(['printf %s "$BIG"', 'printf %s "${params.big}"', "\nprintf %s '${env.BIG}'\n"])(
    '%j is exact',
    async (run) => {
      expect(await output(runBody(run), { root, variables: { BIG: big }, params: { big } })).toBe(big);
    },
  );

  test('programs still start, whichever entry of a list has the large value', async () => {
    const entries = ['printf %s "${params.big}" | wc -l', '/bin/echo "${params.small}"'];
    const setting = { root, params: { big, small: 's' }, variables: { NUL: 'a\0b' } };
    expect((await output(runBody(entries), setting)).trim()).toMatch(/^6002\ss$/);
    expect((await output(runBody(entries.toReversed()), setting)).trim()).toMatch(/^s\s+6002$/);
  });

  test('too much in all', async () => {
    const variables = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`V${n}`, 'x'.repeat(100_000)]));
    const run = `/bin/echo ${Object.keys(variables)
      .map((name) => `\${#${name}}`)
      .join(' ')}`;
    expect(await output(runBody(run), { root, variables })).toBe(`${Array(40).fill(100_000).join(' ')}\n`);
  });

  test("line numbers stay the author's", async () => {
    const failure = failureOf(output(runBody('true\ntrue\nnope\n'), { root, variables: { BIG: big } }));
    expect(await failure).toMatch(/ 3: nope/);
  });

  test('a long command runs, and still stops at its first failure', async () => {
    const long = 'x'.repeat(200_000);
    expect(await output(runBody(`echo ${long}`), { root })).toBe(`${long}\n`);
    expect(await failureOf(output(runBody(`false; echo ${long}`), { root }))).toBe('exit status 1');
  });
});

test.each([
  [runBody('echo "${env.TOKEN}"')],
  [runBody('echo hunter2')],
  [runBody('console.log("${env.TOKEN}")', [node, '-c'])],
])('a secret is in no command line (%#)', async (body) => {
  const attempt = processAttempt({ secrets: { TOKEN: 'hunter2' } });
  await runCommand(body, attempt);
  expect(attempt.out()).toBe('hunter2\n');
  expect(JSON.stringify(attempt.launches[0].commands)).not.toContain('hunter2');
});

test('exec starts beside a large variable, and any name is a name', async () => {
  const variables = { BIG: 'x'.repeat(2 ** 17), ['__proto__']: 'p' };
  const printed = await output(exec('env'), { variables });
  expect(printed).toContain('__proto__=p');
  expect(printed).not.toContain('BIG');
});
