import { describe, expect, test } from 'vitest';
import { fileOf, inspect, messagesOf, problemsOf, withRoot, workflowOf } from '../load.fixture.ts';

const names = (entries: readonly { name: string }[]) => entries.map(({ name }) => name);
const custom = (name: string) => `actions: {${name}: {input_schema: {type: object}, template: {run: ${name}}}}`;

describe('defaults', () => {
  const { steps } = workflowOf(`
defaults:
  retry_policy: {limit: 2, interval_sec: 1, backoff: 3}
  timeout_sec: 9
  signal_on_stop: SIGINT
  mail_on_error: true
  continue_on: failed
  env: {A: 1}
  preconditions: first
steps:
  - {run: x}
  - {run: x, retry_policy: {limit: 1, interval_sec: 0}, timeout_sec: 0, mail_on_error: false, env: [B=2], preconditions: [second]}
  - {id: t, action: human.task, with: {prompt: p}}
  - {foreach: {items: [], steps: [{run: x}]}}`);

  test('fill what a step does not write', () => {
    expect(steps[0]).toMatchObject({ retry: { limit: 2 }, timeoutSec: 9, signalOnStop: 'SIGINT', mailOnError: true });
  });

  test('are replaced whole, even by 0 or false, but lists come first', () => {
    expect(steps[1]).toMatchObject({ retry: { limit: 1, backoff: 1 }, timeoutSec: 0, mailOnError: false });
    expect(steps[1]).toMatchObject({
      env: [{ name: 'A' }, { name: 'B' }],
      preconditions: [{ text: 'first' }, { text: 'second' }],
    });
  });

  test('give a human task only three keys, and a loop body none', () => {
    expect(steps[2]).toMatchObject({
      retry: undefined,
      timeoutSec: 0,
      continueOn: { failure: true },
      env: [{ name: 'A' }],
    });
    expect(steps[3].body.steps[0]).toMatchObject({ retry: undefined, env: [] });
  });
});

describe('the base config', () => {
  test.each([
    ['timeout_sec: 5\nqueue: q', 'timeout_sec: 7', { timeoutSec: 7, queue: 'q' }],
    ['name: base\nworking_dir: /w', '', { name: 'sample', workingDir: '/w' }],
    ['timeout_sec: 5', 'timeout_sec: 0', { timeoutSec: 5 }],
    ['catchup_window: 6h', 'catchup_window: ""', { sections: { catchup_window: '' } }],
    ['env: {A: 1}', 'env: [A=2]', { env: [{ value: '1' }, { value: '2' }] }],
    ['dotenv: a', 'dotenv: [b]', { dotenv: ['.env', 'a', 'b'] }],
    ['dotenv: a', 'dotenv: []', { dotenv: [] }],
    ['shell: sh\nshell_args: [-u]', 'shell_args: [-x]', { shell: { words: ['sh', '-u', '-x'] } }],
    [
      'consts: [{a: 1}, {b: 2}]',
      'consts: [{b: "${consts.a}${consts.b}"}]',
      {
        consts: new Map([
          ['a', '1'],
          ['b', '12'],
        ]),
      },
    ],
    ['preconditions: a', 'preconditions: b', { preconditions: [{ text: 'b' }] }],
    ['retry_policy: {limit: 3}', 'retry_policy: {limit: 0}', { retry: undefined }],
    ['hist_retention_runs: 3', 'hist_retention_days: 2', { retention: { days: 2 } }],
    ['labels: a', 'tags: b', { labels: ['b'] }],
    [
      'artifacts: {enabled: true, dir: /a}',
      'artifacts: {enabled: false}',
      { artifacts: { enabled: false, dir: '/a' } },
    ],
    [
      'defaults: {timeout_sec: 3, env: {A: 1}, preconditions: a}',
      'defaults: {env: {B: 2}, preconditions: []}',
      { steps: [{ timeoutSec: 3, env: [{ name: 'A' }, { name: 'B' }], preconditions: [] }] },
    ],
    [
      'handler_on: {exit: {run: a}, failure: {run: b}}',
      'handler_on: {exit: {run: c}}',
      {
        handlers: { exit: { body: { texts: ['c'] } }, failure: { body: { texts: ['b'] } } },
        baseHandlers: ['failure'],
      },
    ],
  ])('%j under %j', (base, own, expected) => {
    expect(workflowOf(withRoot(own), { base })).toMatchObject(expected);
  });

  test.each([
    ['mail_on: {failure: true}', 'mail_on: {wait: true}', { mail_on: { wait: true } }],
    ['smtp: {host: h, port: 25}', 'smtp: {port: 587}', { smtp: { host: 'h', port: 587 } }],
    [
      'smtp: {username: u, oauth: {provider: google_service_account, service_account_json: j}}',
      'smtp: {host: h}',
      { smtp: { host: 'h' } },
    ],
    [
      'harnesses: {a: {binary: a}, b: {binary: b, prefix_args: [x]}}',
      'harnesses: {a: ~, b: {binary: c}}',
      { harnesses: { b: { binary: 'c' } } },
    ],
    ['llm: {provider: openai, model: m}', 'llm: {model: n}', { llm: { provider: 'openai', model: 'n' } }],
    [
      'llm: {provider: openai, model: m, api_key_name: K}',
      'llm: {provider: gemini, model: n}',
      { llm: { provider: 'gemini', model: 'n' } },
    ],
  ])('the sections of %j under %j', (base, own, expected) => {
    expect(workflowOf(withRoot(own), { base }).sections).toEqual(expected);
  });

  test('validate says when a zero does not undo an inherited value', () => {
    expect(messagesOf(inspect(withRoot('timeout_sec: 0'), { base: 'timeout_sec: 5' }).warnings)).toContain(
      'counts as unset',
    );
  });

  test('gives its type and custom actions to every document, and is read once', () => {
    const reads: string[] = [];
    const readFile = (path: string) => {
      reads.push(path);
      return `type: chain\n${custom('greet')}`;
    };
    const file = fileOf('steps: [{run: x}]\n---\nname: c\nsteps: [{run: x}, {action: greet}]', { readFile });
    expect(file.children.get('c')?.steps[1]).toMatchObject({ depends: ['cmd_1'], body: { texts: ['greet'] } });
    expect(reads).toEqual(['/home/base.yaml']);
  });

  test('cannot share the name of a custom action with the workflow', () => {
    expect(messagesOf(problemsOf(withRoot(custom('a')), { base: custom('a') }))).toContain(
      'duplicate custom action "a"',
    );
  });

  test('may be empty, and has its faults reported in its own file', () => {
    expect(problemsOf(withRoot(''), { base: '# nothing\n' })).toEqual([]);
    for (const base of ['\nqueu: a', '\nenv: [oops]', '\n- a', '\nenv: *a']) {
      expect(problemsOf(withRoot('env: {A: 1}'), { base })).toMatchObject([{ file: '/home/base.yaml', line: 2 }]);
    }
  });

  test('lies under that of the workspace', () => {
    const setting = {
      base: 'queue: all\nenv: {A: 1}\ndefaults: {retry_policy: {limit: 1, interval_sec: 4}}',
      files: {
        '/flows/workspaces/ops/base.yaml': 'queue: ops\nenv: {B: 1}\ndefaults: {retry_policy: {limit: 2, backoff: 3}}',
      },
    };
    const workflow = workflowOf(withRoot('labels: [workspace=Ops]\nenv: {C: 1}'), setting);
    expect([workflow.queue, names(workflow.env)]).toEqual(['ops', ['A', 'B', 'C']]);
    expect(workflow.steps[0].retry).toMatchObject({ limit: 2, intervalSec: 4, backoff: 3 });
    expect(workflowOf(withRoot('labels: [workspace=../workspaces/ops]'), setting).queue).toBe('all');
  });
});
