import { describe, expect, test } from 'vitest';
import { failureOf } from '../attempt.fixture.ts';
import { processAttempt, type Setting } from '../command/launch.fixture.ts';
import { harnessRun } from './harness-run.ts';
import { builtInProviders } from './providers.ts';

const secrets = { TOKEN: 'hunter2' };

/** Only stand-ins are on the PATH, so no agent that the machine has can start. */
function agentAttempt(setting: Setting = {}) {
  return processAttempt({ ...setting, step: { output: {} }, variables: { PATH: 'bin' } });
}

/** What a stand-in for the CLI received. */
async function call(inputs, setting: Setting = {}) {
  const attempt = agentAttempt(setting);
  for (const binary of ['mine', ...Object.values(builtInProviders).map((provider) => provider.binary)]) {
    attempt.write(`bin/${binary}`, '#!/bin/sh\nprintf "%s\\0" "${0##*/}" "$@"; /bin/cat\n');
  }
  await harnessRun.run({ prompt: 'P', ...inputs }, attempt);
  const argv = attempt.out().split('\0');
  return { stdin: argv.pop(), argv };
}

const mine = (definition: object) => ({ sections: { harnesses: { mine: { binary: 'mine', ...definition } } } });

describe('command lines', () => {
  test.each([
    ['aider', 'aider --message P\n\nS --model m', ''],
    ['amp', 'amp -x P --model m', 'S'],
    ['claude', 'claude -p P --model m --output-format stream-json --verbose', 'S'],
    ['cline', 'cline --json --model m P\n', 'S'],
    ['codex', 'codex exec P --json --model m --skip-git-repo-check', 'S'],
    ['copilot', 'copilot --model m --output-format json --session-id UUID --silent --usage-output-file FILE', 'P\n\nS'],
    ['cursor', 'cursor-agent -p P\n\nS --model m --output-format stream-json --trust', ''],
    ['deepseek', 'dsh --profile headless --model m P\n\nS', ''],
    ['droid', 'droid exec P\n\nS --model m', ''],
    ['gemini', 'gemini -p P --approval-mode auto_edit --model m --output-format stream-json --skip-trust', 'S'],
    ['goose', 'goose run --text P\n\nS --model m --quiet', ''],
    ['kiro', 'kiro-cli chat --no-interactive P --model m', 'S'],
    ['opencode', 'opencode run --format json --model m', 'P\n\nS'],
    ['pi', 'pi -p --mode json --model m', 'P\n\nS'],
    ['qwen', 'qwen -p P --model m --output-format stream-json', 'S'],
  ])('%s', async (provider, line, stdin) => {
    const varying = { UUID: expect.stringMatching(/^[\da-f-]{36}$/), FILE: expect.stringMatching(/usage.json$/) };
    const argv = line.split(' ').map((word) => varying[word] ?? word);
    expect(await call({ provider, model: 'm', stdin: 'S' })).toEqual({ argv, stdin });
  });

  test.each([
    [{ b: true, a: 'Bash(make test)', Z: 3 }, ['--Z', '3', '--a', 'Bash(make test)', '--b']],
    [{ a: false, b: '', c: null, d: [], managed: false, fallback: [] }, []],
    [
      { a: '1.10', b: '007', c: ' x ', d: 1e21 },
      ['--a', '1.10', '--b', '007', '--c', ' x ', '--d', `1${'0'.repeat(21)}`],
    ],
    [{ a: 'true', b: 'false' }, ['--a']],
    [{ add_dir: ['x', false, 2] }, ['--add-dir', 'x', '--add-dir', 'false', '--add-dir', '2']],
    [{ 'a-b': 'wins', a_b: 'loses' }, ['--a-b', 'wins']],
    [{ constructor: 'x' }, ['--constructor', 'x']],
  ])('flags of %j', async (flags, args) => {
    expect((await call({ provider: 'amp', ...flags })).argv).toEqual(['amp', '-x', 'P', ...args]);
  });

  test.each([
    ['cline', { auto_approve: false }, ['--auto-approve', 'false']],
    ['cline', { auto_approve: 'False' }, ['--auto-approve', 'false']],
    ['cline', { auto_approve: true }, ['--auto-approve', 'true']],
    ['aider', { auto_commits: false }, ['--no-auto-commits']],
    ['claude', { tools: [] }, ['--tools', '']],
    ['claude', { setting_sources: '' }, ['--setting-sources', '']],
    ['copilot', { available_tools: [] }, ['--available-tools', 'none']],
    ['copilot', { custom_instructions: false }, ['--no-custom-instructions']],
    ['gemini', { extensions: [] }, ['--extensions', 'none']],
    ['gemini', { approval_mode: 'plan' }, ['--approval-mode', 'plan']],
    ['pi', { tools: false }, ['--no-tools']],
    ['pi', { exclude_tools: ['bash', 'write'] }, ['--exclude-tools', 'bash,write']],
  ])('%s is told of %j', async (provider, flags, args) => {
    expect((await call({ provider, ...flags })).argv.join('\0')).toContain(['', ...args, ''].join('\0').slice(0, -1));
  });

  test('null is no allow-list, and yolo takes the place of the default approval mode', async () => {
    expect((await call({ provider: 'claude', tools: null })).argv).not.toContain('--tools');
    expect((await call({ provider: 'gemini', yolo: true })).argv).not.toContain('--approval-mode');
    expect((await call({ provider: 'gemini', yolo: false })).argv).toContain('--approval-mode');
  });

  test('a default flag is overridden in either spelling', async () => {
    expect((await call({ provider: 'codex', skip_git_repo_check: false })).argv).toEqual([
      'codex',
      'exec',
      'P',
      '--json',
    ]);
  });

  test.each([
    [{ prefix_args: ['go'] }, 'mine go P --a_b 1', 'S'],
    [{ prompt_position: 'after_flags', flag_style: 'single_dash' }, 'mine -a_b 1 P', 'S'],
    [{ prompt_mode: 'flag', prompt_flag: '-q', option_flags: { a_b: '-x' } }, 'mine -q P -x 1', 'S'],
    [{ prompt_mode: 'flag', prompt_flag: '-q', prompt_position: 'after_flags' }, 'mine --a_b 1 -q P', 'S'],
    [{ prompt_mode: 'stdin' }, 'mine --a_b 1', 'P\n\nS'],
  ])('the definition %j', async (definition, line, stdin) => {
    expect(await call({ provider: 'mine', a_b: 1, stdin: 'S' }, mine(definition))).toEqual({
      argv: line.split(' '),
      stdin,
    });
  });

  test('a definition replaces the built-in provider of its name', async () => {
    const sections = { harnesses: { codex: { binary: './bin/mine' } } };
    expect((await call({ provider: 'codex' }, { sections })).argv).toEqual(['mine', 'P']);
  });
});

describe.each([
  ['too long', 'é'.repeat(2 ** 16)],
  ['starts with "-"', '- first'],
  ['holds a secret', 'Use hunter2'],
  ['holds a NUL', 'a\0b'],
])('a prompt that %s', (reason, prompt) => {
  test.each([
    ['claude', 'claude -p --add-dir d --output-format stream-json --verbose'],
    ['codex', 'codex exec - --add-dir d --json --skip-git-repo-check'],
  ])('goes through the standard input of %s', async (provider, line) => {
    const { argv, stdin } = await call({ provider, prompt, add_dir: 'd', stdin: 'S' }, { secrets });
    expect([...argv, stdin].join('\0')).toBe([...line.split(' '), `${prompt}\n\nS`].join('\0'));
  });

  test.each(['aider', 'mine'])('fails for %s', async (provider) => {
    expect(await failureOf(call({ provider, prompt }, { secrets, ...mine({}) }))).toContain(reason);
  });
});

test('the longest prompt that fits, and a dash after --, stay on the command line', async () => {
  const prompt = 'x'.repeat(2 ** 17 - 1);
  expect((await call({ provider: 'droid', prompt })).argv[2]).toBe(prompt);
  expect((await call({ provider: 'mine', prompt: '-a' }, mine({ prefix_args: ['--'] }))).argv).toEqual([
    'mine',
    '--',
    '-a',
  ]);
});

test.each([
  [{ provider: 'claude', api_key: 'k-hunter2' }, 'the value of --api-key holds a secret'],
  [{ provider: '${AGENT}' }, 'unresolved provider template'],
  [{ provider: 'claude', fallback: [{ provider: 'nope' }] }, 'unknown provider "nope"'],
  [{ provider: 'codex' }, /^harness: failed to resolve binary "codex".*npm install -g @openai\/codex.*choose another/],
  [{ provider: 'kiro' }, /failed to resolve binary "kiro-cli".*put it on PATH/],
])('%j fails', async (inputs, fragment) => {
  expect(await failureOf(harnessRun.run({ prompt: 'P', ...inputs }, agentAttempt({ secrets })))).toMatch(fragment);
});

describe('feedback', () => {
  const entry = (iteration: number, inputs: object) => ({ iteration, inputs, by: 'reviewer', at: 0 });
  const head = 'P\n\n## Push-back Context\n\nPush-back iteration:';

  test.each([
    [
      { latest: entry(1, { why: 'a\nb ${X}', how: 'c' }), earlier: [], previousStdout: '/log' },
      `${head} 1\nPrevious stdout log: /log\n\nReviewer feedback:\n- how: c\n- why: a\nb \${X}`,
    ],
    [{ latest: entry(1, {}), earlier: [] }, `${head} 1`],
    [
      { latest: entry(3, { f: 'three' }), earlier: [entry(1, { f: 'one' }), entry(2, {})] },
      `${head} 3\n\nReviewer feedback:\n- f: three\n\nEarlier feedback (iteration 1):\n- f: one`,
    ],
  ])('%j follows the prompt, before folded text', async (feedback, expected) => {
    const { argv } = await call({ provider: 'droid', prompt: 'P\n', stdin: 'S' }, { overrides: { feedback } });
    expect(argv[2]).toBe(`${expected}\n\nS`);
  });

  test.each([
    [10, [98, 99]],
    [90_000, [99]],
    [110_000, []],
  ])('the oldest makes way, so that a prompt of %i bytes fits a command line', async (size, kept) => {
    const entries = Array.from({ length: 100 }, (_, index) => entry(index + 1, { f: 'é'.repeat(7500) }));
    const feedback = { latest: entries.pop(), earlier: entries };
    const { argv } = await call({ provider: 'droid', prompt: 'P'.repeat(size) }, { overrides: { feedback } });
    expect([...argv[2].matchAll(/Earlier feedback \(iteration (\d+)/g)].map(([, n]) => Number(n))).toEqual(kept);
    expect(argv[2]).toContain(
      `Reviewer feedback:\n- f: ${'é'.repeat(7500)}\n\nThe feedback of the first ${99 - kept.length} push`,
    );
  });

  test('a failed check comes last, in a fence that its output cannot close', async () => {
    const failedCheck = { command: 'make test', output: 'wanted\0 ```\nexit status 2' };
    const feedback = { latest: entry(1, {}), earlier: [] };
    const { argv } = await call({ provider: 'droid' }, { overrides: { feedback, failedCheck } });
    expect(argv[2].split('\n\n').slice(3)).toEqual([
      '## Failed Check',
      'This check ran after the previous attempt, and did not pass:',
      '```\nmake test\n```',
      'The end of its output:',
      '````\nwanted ```\nexit status 2\n````',
    ]);
  });
});

describe('fallback', () => {
  const inputs = {
    provider: 'claude',
    prompt: 'P',
    model: 'm',
    fallback: [{ provider: 'amp' }, { provider: 'droid', a: 1 }],
  };

  function chain(last: string) {
    const attempt = agentAttempt();
    attempt.write('bin/claude', '#!/bin/sh\necho half; printf limit >&2; exit 2\n');
    attempt.write('bin/droid', `#!/bin/sh\n${last}\n`);
    return attempt;
  }

  test('the first success is the result, with its own flags alone', async () => {
    const attempt = chain('echo "$@"');
    await harnessRun.run(inputs, attempt);
    expect(attempt.out()).toBe('exec P --a 1\n');
    expect(attempt.err().split('\n')).toEqual([
      'limit',
      'recent stdout (tail):',
      'half',
      'harness: attempt 1/3 with claude failed; trying fallback 2/3 with amp',
      expect.stringContaining('failed to resolve binary "amp"'),
      'harness: attempt 2/3 with amp failed; trying fallback 3/3 with droid',
      '',
    ]);
  });

  test("the last failure is the step's", async () => {
    await expect(harnessRun.run(inputs, chain('echo out; echo err >&2; exit 7'))).rejects.toMatchObject({
      exitCode: 7,
      message: 'exit status 7\nrecent stderr:\nerr\nrecent stdout:\nout',
    });
  });

  test.each([
    ['timed-out', 124, 124],
    ['stopped', -1, 124],
    ['interrupted', 1, 1],
  ])('a launch that is %s ends the chain', async (ending, exitCode, expected) => {
    let launches = 0;
    const launch = async () => ({ ending, exitCode, error: `launch ${++launches}`, stdoutTail: '', stderrTail: '' });
    const run = harnessRun.run(inputs, agentAttempt({ overrides: { launch } }));
    await expect(run).rejects.toMatchObject({ exitCode: expected, message: 'launch 1' });
  });
});
