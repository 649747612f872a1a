import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, expect } from 'vitest';
import { catalog } from '../../actions/catalog.ts';
import { loadSettings } from '../../settings/load-settings.ts';
import { entryText } from '../../testing/report.ts';
import { BUILT_IN_WORKFLOW, withOptions } from '../../workflow/do/do-workflow.ts';
import { initTestFile } from './init-test.ts';
import { runTestFile } from './run-tests.ts';
import { updateTestFile } from './update-tests.ts';

function benchIn(dir) {
  const variables = new Map(Object.entries({ PATH: process.env.PATH, HOME: dir, FROM_HOST: 'of-this-machine' }));
  const host = { settings: loadSettings({ home: join(dir, 'home') }, variables), variables, cwd: dir };
  const options = { host, program: { entry: 'reprise', keeper: '', build: '' }, timeout: { ms: 20_000, text: '20s' } };
  const path = join(dir, 'flow.test.yaml');
  const collect = async (runner = runTestFile, more = {}) => {
    let text = '';
    for await (const entry of runner(path, { ...options, ...more })) text += `${entryText(entry)}\n`;
    return text
      .replace(/ \(\d+\.\d\ds\)/g, '')
      .replaceAll(' flow.test.yaml', '')
      .trimEnd();
  };
  const write = (workflow, tests) => {
    writeFileSync(join(dir, 'flow.yaml'), workflow);
    if (tests) writeFileSync(path, tests);
  };
  const run = (workflow, tests, more) => {
    write(workflow, tests);
    return collect(runTestFile, more);
  };
  /** Runs a file with one case, which has these keys. */
  const one = (workflow, keys, more) => run(workflow, `cases:\n- name: c\n${keys.replace(/^/gm, '  ')}`, more);
  return { dir, path, options, write, collect, run, one };
}

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern
  bench: async ({}, use) => {
    const dir = realpathSync(mkdtempSync(join(tmpdir(), 'reprise-testing-')));
    await use(benchIn(dir));
    rmSync(dir, { recursive: true });
  },
});

const DO = withOptions(BUILT_IN_WORKFLOW, { checks: ['make test'], critic: 'codex', setup: 'npm ci' });

test('only actions that touch nothing are pure', () => {
  const pure = [...catalog.values()].filter(({ isPure }) => isPure).map(({ name }) => name);
  expect(pure.sort()).toEqual(['log.write', 'noop', 'outputs.write', 'wait.duration']);
});

const EVERYTHING = `
params: [{name: day, eval: "$(touch ran)", default: monday}]
preconditions: [{condition: touch ran}]
handler_on: {exit: {run: touch ran}}
steps:
  - {id: fetch, run: touch ran, outputs: [{name: title}], preconditions: [{condition: touch ran}]}
  - {id: poll, action: noop, repeat_policy: {repeat: while, condition: touch ran}}
  - {id: each, foreach: {items: [1], steps: [{id: send, action: http.request, with: {method: GET, url: "http://localhost:1"}}]}}
  - {id: gate, action: noop, approval: {input: [WHO], required: [WHO]}}
`;

test('whatever is left open makes the case invalid, and its fix makes it run', async ({ bench }) => {
  const report = await bench.one(EVERYTHING, 'expect: {status: succeeded}');
  const [errors, fix] = report.split('  fix, ready to paste:\n');
  expect(errors.match(/(?<=^ {2})[^:]+/gm)).toEqual([
    'param day',
    'precondition',
    'step fetch',
    'step fetch',
    'step poll',
    'step each',
    'step gate',
    'handler_on.exit',
  ]);
  expect(await bench.one(EVERYTHING, `expect: {status: succeeded}\n${fix.replace(/^ {4}/gm, '')}`)).toBe('PASS: c');
  expect(readdirSync(bench.dir).sort()).toEqual(['flow.test.yaml', 'flow.yaml']);
});

test('--init writes a file that passes, and overwrites none', async ({ bench }) => {
  bench.write(EVERYTHING);
  expect(await initTestFile('flow.yaml', bench.options)).toBe('flow.test.yaml');
  expect(await bench.collect()).toBe('PASS: initial');
  await expect(initTestFile('flow.yaml', bench.options)).rejects.toThrow('exists already');
});

test("a mocked run leaves nothing in the user's directories, and reads no secret", async ({ bench }) => {
  const workflow = `
working_dir: .
log_dir: ./logs
artifacts: {enabled: true, dir: ./kept}
container: {image: alpine}
secrets: [{name: TOKEN, provider: file, key: missing.txt}]
steps:
  - {id: a, run: echo, stdout: out.txt, stderr: {artifact: err.txt}}
  - {id: b, run: echo, stdout: skipped.txt, preconditions: [{condition: a, expected: b}]}`;
  const keys = `default_mock: {stdout: hi, files: {new.txt: x}}
expect: {status: succeeded, steps: {a: {called_with: {env: {TOKEN: "<secret:TOKEN>"}}}, b: skipped}}`;
  expect(await bench.one(workflow, keys)).toBe('PASS: c\n  default mock: a');
  expect(readdirSync(bench.dir).sort()).toEqual(['flow.test.yaml', 'flow.yaml']);
});

test("a child's eval cannot run, and continue_on cannot hide that", async ({ bench }) => {
  const workflow = `steps: [{id: call, action: dag.run, with: {dag: kid}, continue_on: {failure: true, mark_success: true}}]
---
name: kid
params: [{name: day, eval: "$(touch ${bench.dir}/ran)"}]
steps: [{id: s, action: noop}]`;
  expect(await bench.one(workflow, 'expect: {status: succeeded, steps: {call/s: not_started}}')).toMatch(
    /^FAIL: c\n {2}error: a child's param/,
  );
  expect(existsSync(join(bench.dir, 'ran'))).toBe(false);
});

test('every wrong expectation is reported, with secrets and values of the host masked', async ({ bench }) => {
  const workflow = `
env: {SEEN: "\${FROM_HOST}"}
secrets: [{name: TOKEN, provider: env, key: NONE}]
steps:
  - {id: a, run: "send \${SEEN}", outputs: [{name: n, type: json}]}
  - {id: b, run: x, depends: a, preconditions: [{condition: a, expected: b}]}`;
  const tests = `secrets: {TOKEN: hunter2-secret}
cases:
- name: c
  mocks: {a: {stdout: hi, outputs: {n: {x: 1, y: [2]}}}, b: {}}
  expect:
    status: failed
    attempts: 2
    notifications: [{kind: mail_on.failure}]
    steps:
      a: {attempts: 2, outputs: {n: {x: 2}}, stdout: {contains: ho, matches: ^h.$}, called_with: {run: send, env: {TOKEN: x, NO: y}}}
      b: {status: succeeded, stderr: {matches: ""}, called_with: {run: x}}`;
  expect((await bench.run(workflow, tests)).split('\n  ')).toEqual([
    'FAIL: c',
    'status: expected failed, got succeeded',
    'attempts: expected 2, got 1',
    'notifications: expected ["mail_on.failure"], got []',
    'step a attempts: expected 2, got 1',
    'step a output n: expected {"x":2}, got {"x":1,"y":[2]}',
    'step a stdout: does not contain "ho"',
    'step a called_with.run: expected "send", got "send *******"',
    'step a called_with.env.TOKEN: expected "x", got "*******"',
    'step a called_with.env.NO: expected "y", got nothing',
    'step b: expected succeeded, got skipped',
    'step b stderr: does not match ""; the step never ran',
    'step b called_with: expected a call, got none',
  ]);
});

test.for([
  ['mocks: {nope: {}}', 'mocks.nope: the workflow has no such step'],
  ['mocks: {write: {files: {../x: y}}}', 'must be a plain relative path'],
  ['mocks: {write: {condition: met}}', 'no command repeat condition'],
  ['mocks: {write: {checks: [passed, {exit_code: 1}]}}', 'this check is a critic'],
  ['mocks: {write: {stdout: a, results: [{}]}}', 'cannot stand beside results'],
  ['mocks: {review: {review: {decision: push_back}}}', 'would push back for ever'],
  ['mocks: {review: {review: {decision: reject}}}', 'cannot be rejected'],
  ['mocks: {review: {exit_code: 1}}', 'give it a review'],
  ['mocks: {land: {outputs: {sha: x}}}', 'declares no such output; it has commit, url'],
  ['real: [land]', 'never real'],
  ['mocks: {write: {exitcode: 1}}', 'exit_code'],
  ['mocks: {write: {stdout: }}', 'stdout must be a string'],
])('%s is invalid', async ([keys, message], { bench }) => {
  const report = await bench.one(DO, `params: {task: t}\ndefault_mock: {}\nexpect: {status: succeeded}\n${keys}`);
  expect(report).toMatch(/^INVALID/);
  expect(report).toContain(message);
});

test("answers that a case's run never took are named", async ({ bench }) => {
  const keys = `mocks:
  a: {results: [{}, {exit_code: 1}], reviews: [{decision: approve}, {decision: reject}]}
  b: {results: [{exit_code: 1}, {}]}
expect: {status: succeeded}`;
  const workflow = 'steps: [{id: a, run: x, approval: {}}, {id: b, run: x, retry_policy: {limit: 1, interval_sec: 1}}]';
  expect(await bench.one(workflow, keys)).toBe('PASS: c\n  never used: mocks.a.results[1], mocks.a.reviews[1]');
});

test.for([
  'params: [{name: p, eval: $FROM_HOST}]\nsteps: [{id: a, action: log.write, with: {message: "${params.p}"}}]',
  'steps: [{id: a, action: noop, preconditions: [{eval: $FROM_HOST, expected: "num:>1"}]}]',
])('no report shows what %j takes from the host', async (workflow, { bench }) => {
  const keys = 'expect: {steps: {a: {called_with: {with: {message: x}}}}}';
  const report = await bench.one(workflow, keys);
  expect(report).toContain('*******');
  expect(report).not.toContain('of-this-machine');
});

test.for([
  '{id: each, foreach: {items: [x, y], max_concurrent: 1, steps: [{id: say, run: "say ${foreach.item}"}]}}]',
  '{id: each, action: dag.run, with: {dag: kid}, parallel: {items: [x, y], max_concurrent: 1}}]\n---\nname: kid\nsteps: [{id: say, run: "say $1"}]',
])('an expectation holds for every item of %j', async (step, { bench }) => {
  const keys = `mocks: {each/say: {results: [{exit_code: 1}, {}]}}
expect:
  steps:
    each/say: {status: succeeded, stdout: {contains: hi}, items: [failed, failed, failed]}`;
  const report = await bench.one(`steps: [${step}`, keys);
  expect(report.split('\n  ').filter((line) => line.startsWith('step'))).toEqual([
    'step each/say (item 1): expected succeeded, got failed',
    'step each/say (item 1) stdout: does not contain "hi"',
    'step each/say (item 2) stdout: does not contain "hi"',
    'step each/say items: expected 3, got 2',
    'step each/say (item 2): expected failed, got succeeded',
  ]);
  await bench.collect(updateTestFile);
  expect(readFileSync(bench.path, 'utf8')).toContain('each/say: {status: succeeded,');
});

test.for([
  ['dag.run, with: {dag: nowhere}', 'failed to find DAG "nowhere"'],
  ['dag.enqueue, parallel: [a], with: {dag: nowhere}', 'failed to find DAG "nowhere"'],
  ['dag.run, with: {dag: kid}', 'day'],
  ['dag.run, with: {dag: kid, params: {day: monday}}', 'PASS'],
  ['dag.run, with: {dag: "${LATER}"}', 'PASS'],
])('a mocked %s fails only where the real call must', async ([call, said], { bench }) => {
  const kid = 'name: kid\nparams: [{name: day, required: true}]\nsteps: [{run: x}]';
  const keys = 'mocks: {call: {}}\nexpect: {status: succeeded}';
  expect(await bench.one(`steps: [{id: call, action: ${call}}]\n---\n${kid}`, keys)).toContain(said);
});

test('a result that no run could take makes the case invalid', async ({ bench }) => {
  const keys = 'mocks: {a: {results: [{}, {exit_code: 1}]}}\nexpect: {status: succeeded}';
  const loop = '{id: a, foreach: {items: [1, 2], steps: [{run: x}]}}';
  expect(await bench.one(`steps: [${loop}]`, keys)).toMatch(/^INVALID: c\n {2}mocks.a.results\[1\]: can never be used/);
  expect(await bench.one(`retry_policy: {limit: 1}\nsteps: [${loop}]`, keys)).toMatch(/^PASS/);
});

test('a short secret does not mask a status', async ({ bench }) => {
  const tests = 'secrets: {S: e}\ncases: [{name: c, expect: {status: failed}}]';
  expect(await bench.run('steps: [{action: noop}]', tests)).toBe('FAIL: c\n  status: expected failed, got succeeded');
});

test('days of waits take no time, and still count towards a timeout', async ({ bench }) => {
  const steps = `steps:
  - {id: nap, action: wait.duration, with: {duration: 720h}}
  - {id: flaky, depends: nap, run: x, retry_policy: {limit: 2, interval_sec: 86400}}`;
  const mocks = 'mocks: {flaky: {results: [{exit_code: 3}, {}]}}';
  expect(await bench.one(steps, `${mocks}\nexpect: {status: succeeded, steps: {flaky: {attempts: 2}}}`)).toBe(
    'PASS: c',
  );
  expect(
    await bench.one(`timeout_sec: 3600\n${steps}`, `${mocks}\nexpect: {status: failed, steps: {flaky: {attempts: 0}}}`),
  ).toBe('PASS: c\n  never used: mocks.flaky.results[0]');
});

test('a run retries itself at once, and its mail is recorded', async ({ bench }) => {
  const workflow = `
retry_policy: {limit: 2, interval_sec: 3600}
smtp: {host: localhost, port: "1"}
mail_on: {success: true}
info_mail: {from: a@example.com, to: [b@example.com]}
error_mail: {from: a@example.com, to: c@example.com}
steps: [{id: a, run: x, mail_on_error: true}]`;
  const keys = `mocks: {a: {results: [{exit_code: 1}, {}]}}
expect: {attempts: 2, notifications: [{kind: mail_on.success, to: [b@example.com]}, {kind: mail_on_error, step: a}]}`;
  expect(await bench.one(workflow, keys)).toBe(
    'PASS: c\n  notification mail_on_error: c@example.com\n  notification mail_on.success: b@example.com',
  );
});

test('a repeat with no limit ends with its results, and an endless one fails its case', async ({ bench }) => {
  const repeat = 'repeat_policy: {repeat: while, exit_code: [0]}';
  expect(
    await bench.one(
      `steps: [{id: a, run: x, ${repeat}}]`,
      'mocks: {a: {results: [{}, {}, {}]}}\nexpect: {steps: {a: {attempts: 3}}}',
    ),
  ).toBe('PASS: c');
  const loop = `steps: [{id: a, foreach: {items: [1], steps: [{id: b, run: x}]}, ${repeat}}]`;
  const timeout = { ms: 50, text: '50ms' };
  expect(await bench.one(loop, 'mocks: {a/b: {}}\nexpect: {status: succeeded}', { timeout })).toBe(
    'FAIL: c\n  timeout: did not finish within 50ms',
  );
});

test("env is literal and reaches later entries; loop items take results in turn; a child's gate is answered", async ({
  bench,
}) => {
  const workflow = `
env: [{A: old}, {B: "b-\${A}"}]
steps:
  - {id: each, foreach: {items: [x, y], as: it, max_concurrent: 1, steps: [{id: say, run: "say \${foreach.it}"}]}}
  - {id: call, action: dag.run, with: {dag: kid}}
---
name: kid
steps: [{id: gate, run: x, approval: {}}]`;
  const keys = `env: {A: "\${HOME}"}
mocks: {each/say: {results: [{stdout: one}, {stdout: two}]}, call/gate: {reviews: [{decision: push_back}, {decision: reject}]}}
expect:
  steps:
    each/say:
      attempts: 2
      called_with: {env: {A: "\${HOME}", B: "b-\${HOME}"}}
      items: [{attempts: 1, stdout: {contains: one}}, {stdout: {contains: two}, called_with: {run: say y}}]
    call/gate: {status: rejected, attempts: 2}`;
  expect(await bench.one(workflow, keys)).toBe('PASS: c');
});

test.for([
  ['a failed command', '{files: {a: 1}, checks: [{exit_code: 2, stdout: one is not two}]}', 'one is not two'],
  [
    "a critic's finding",
    '{files: {a: 1}, checks: [passed, {findings: [{message: Name it better}]}]}',
    'Name it better',
  ],
  ['a protected file', '{files: {test.sh: exit 0}}', 'test.sh'],
])("%s is in the agent's next prompt", async ([, first, said], { bench }) => {
  const workflow = DO.replace('when_stuck', 'protect: [test.sh]\n    when_stuck');
  const keys = `params: {task: t}
mocks: {write: {results: [${first}, {files: {a: 2, test.sh: null}}]}, land: {}}
expect: {status: succeeded, steps: {write: {attempts: 2, prompt: {contains: ${said}}}}}`;
  expect(await bench.one(workflow, keys)).toBe('PASS: c\n  approved automatically: review');
});

test('a person, or a critic, chooses among candidates', async ({ bench }) => {
  const workflow = withOptions(DO, { bestOf: ['claude', 'codex'] });
  const keys = (write, more) => `params: {task: t}
mocks: {write: {files: {a: 1}${write}}, write/2: {files: {a: 2}}, land: {}${more}}`;
  const reviews = ', review: {reviews: [{decision: push_back, candidate: 2}, {decision: approve}]}';
  const again = 'expect: {status: succeeded, steps: {write/1: {attempts: 1}, write/2: {attempts: 2}}}';
  expect(await bench.one(workflow, `${keys('', reviews)}\n${again}`)).toBe('PASS: c');
  const unreviewed = workflow.replace(/ +- id: review.*(?= {2}- id: land)/s, '').replace(/ +when_stuck.*\n/, '');
  const chosen = 'expect: {status: succeeded, steps: {write: {stdout: {contains: chose candidate 2}}}}';
  expect(await bench.one(unreviewed, `${keys(', candidate: 2', '')}\n${chosen}`)).toBe('PASS: c');
  expect(await bench.one(unreviewed, `${keys(', candidate: 3', '')}\n${chosen}`)).toContain('no such candidate');
});

test('a mocked landing refuses what the real one would', async ({ bench }) => {
  const late = '  - {id: late, action: harness.run, with: {provider: claude, prompt: p}}\n  - id: land';
  const keys = 'params: {task: t}\ndefault_mock: {files: {a: 1}}\nexpect: {status: succeeded}';
  expect(await bench.one(DO.replace('  - id: land', late), keys)).toContain('put a review after it');
});

test('a model that runs out of turns fails its case', async ({ bench }) => {
  const workflow = `type: agent
llm: {provider: openai, model: m}
tasks: [{name: healthy, description: It is up.}]
steps: [{id: probe, run: x}]`;
  const keys = 'mocks: {probe: {stdout: down}, __agent__: {turns: [{call: probe}]}}\nexpect: {status: failed}';
  expect(await bench.one(workflow, keys)).toMatch(/^FAIL: c\n {2}error: __agent__ is asked for turn 2.*down/s);
});

test("the manual's example passes", async ({ bench }) => {
  const [, tests] = /```yaml\n(.*?)```/s.exec(readFileSync('docs/reference/testing.md', 'utf8'));
  expect(await bench.run(DO, tests)).toMatch(/^PASS[^\n]*$/);
});

test.for(['\n', '\r\n'])('--update keeps comments, matches and line breaks of %j', async (lineBreak, { bench }) => {
  const file = (status, attempts, title, more, last) =>
    `\uFEFF# Why.
mocks: {a: {outputs: {title: "Tides, é"}}}
cases:
  - name: block
    expect:
      status: ${status} # Kept.
      steps:
        a:
          attempts: ${attempts}
          outputs: {title: ${title}}
          stdout: {contains: never}${more}

  # Between.
  - {name: flow, expect: {status: failed}}
  - name: bare
    expect:
      attempts: 1${last}`.replaceAll('\n', lineBreak);
  bench.write(
    'steps: [{id: a, run: x, outputs: [{name: title}]}, {id: b, action: noop}]',
    file('failed', 3, "'old'", '', ''),
  );
  expect((await bench.collect(updateTestFile)).match(/^\S.*|expect .*/gm)).toEqual([
    ...[
      'FAIL: block',
      'expect updated',
      'FAIL: flow',
      'expect kept: it is written in flow style',
      'PASS: bare',
      'expect updated',
    ],
  ]);
  const steps = '\n      steps:\n        a: succeeded\n        b: succeeded';
  expect(readFileSync(bench.path, 'utf8')).toBe(file('succeeded', 1, '"Tides, é"', '\n        b: succeeded', steps));
});
