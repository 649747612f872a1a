import { describe, expect, test } from 'vitest';
import { fileOf, inspect, messagesOf, problemsOf, refuses, withRoot, workflowOf } from '../load.fixture.ts';

const entry = 'steps: [{run: x}]\n';

describe('documents', () => {
  refuses(String, [
    ['', 'yaml stream must contain at least one DAG document'],
    ['# nothing', 'yaml stream must contain at least one DAG document'],
    ['- a', 'entrypoint document must not be empty'],
    ['1.50', 'entrypoint document must not be empty'],
    [`${entry}---\n${entry}`, 'document 2 must define name', 'must have a name'],
    [`${entry}---\nname: " "\n${entry}`, 'name must be a non-empty string'],
    [`${entry}---\nname: 5\n${entry}`, 'name must be a non-empty string'],
    [`${entry}---\nname: a b\n${entry}`, 'name must only contain'],
    [
      `${entry}---\nname: c\n${entry}---\nname: c\n${entry}`,
      'DAG document name "c" must be unique',
      'duplicate DAG name',
    ],
    [`${entry}---\nname: sample\n${entry}`, 'duplicate DAG name'],
    ['steps: go', 'steps must be an array or a map'],
  ]);

  test.each([
    [`${entry}---\n`, 'document 2 must not be empty'],
    [`---\n---\n${entry}`, 'entrypoint document must not be empty'],
    ['description: none', 'entrypoint document must define steps'],
    ['steps: []', 'entrypoint document steps must be a non-empty sequence'],
    ['steps: {a: {run: x}}', 'entrypoint document steps must be a non-empty sequence'],
    [`${entry}---\nname: c`, 'document 2 must define steps'],
  ])('%j runs, but does not validate', (text, fragment) => {
    expect(problemsOf(text)).toEqual([]);
    expect(messagesOf(inspect(text).problems)).toContain(fragment);
  });

  test('later documents are children with their own fields', () => {
    const file = fileOf(`env: {A: 1}\n${entry}---\nname: child\nparams: n=1\n${entry}`, { name: 'given' });
    expect(file.entry).toMatchObject({ name: 'given', params: { declared: [] } });
    expect(file.children.get('child')).toMatchObject({ name: 'child', env: [], params: { declared: [{ name: 'n' }] } });
  });

  test('the name is the flag, else the key, else the file stem', () => {
    expect(workflowOf(withRoot('name: keyed'), { name: 'flagged' }).name).toBe('flagged');
    expect(inspect(withRoot('name: keyed')).file?.entry.name).toBe('keyed');
    expect(workflowOf(entry, { path: '/flows/a.b.yml' }).name).toBe('a.b');
    expect(messagesOf(problemsOf(entry, { path: '/flows/my flow.yaml' }))).toContain('rename the file or set name');
  });
});

describe('root fields', () => {
  test('their defaults', () => {
    expect(
      workflowOf(withRoot('max_clean_up_time_sec: 0\nmax_output_size: 0\nhist_retention_days: 0\nenv:')),
    ).toMatchObject({
      type: 'graph',
      dotenv: ['.env'],
      env: [],
      timeoutSec: 0,
      maxActiveSteps: 0,
      cleanUpSec: 5,
      maxOutputSize: 1048576,
      retention: { days: 30 },
      artifacts: { enabled: false },
      sections: {},
    });
  });

  test.each([
    ['labels: "Team=Core tier=1"', { labels: ['team=core', 'tier=1'] }],
    ['tags: "a, B"', { labels: ['a', 'b'] }],
    ['labels: [a, {k: V}, a]', { labels: ['a', 'k=v'] }],
    ['labels: {k: 1.0, bare: }', { labels: ['k=1.0', 'bare'] }],
    ['shell: bash -u\nshell_args: [-x]', { shell: { words: ['bash', '-u', '-x'] } }],
    ['shell: [my shell]', { shell: { words: ['my shell'] } }],
    ['shell_args: [-x]', { shell: { words: [], defaultShellArgs: ['-x'] } }],
    ['dotenv: a.env', { dotenv: ['.env', 'a.env'] }],
    ['dotenv: [a, .env, a]', { dotenv: ['.env', 'a'] }],
    ['dotenv: []', { dotenv: [] }],
    ['env: [A=b=c, B=, {A: 2}]', { env: [{ value: 'b=c' }, { value: '' }, { name: 'A', value: '2' }] }],
    ['log_output: merged', { steps: [{ mergesLogs: true }] }],
    ['hist_retention_runs: 3', { retention: { runs: 3 } }],
    ['retry_policy: {limit: "2"}', { retry: { limit: 2, intervalSec: 60, backoff: 1, maxIntervalSec: 3600 } }],
    ['retry_policy: {limit: 1, backoff: true, interval_sec: 5}', { retry: { backoff: 2, intervalSec: 5 } }],
    ['worker_selector: LOCAL', { workerSelector: 'LOCAL' }],
    ['mail_on: {failure: true}\nschedule: "@daily"', { sections: { mail_on: { failure: true }, schedule: '@daily' } }],
    [
      'secrets: [{name: K, provider: vault, key: a/b, options: {field: f}}]',
      { secrets: [{ options: new Map([['field', 'f']]) }] },
    ],
    [
      'harnesses: {mine: {binary: m}}\nsecrets: [{name: K, provider: env, key: K, agent: mine}]',
      { secrets: [{ agent: 'mine' }] },
    ],
  ])('%j', (fields, expected) => {
    expect(workflowOf(withRoot(fields))).toMatchObject(expected);
  });

  test('consts read the ones before them', () => {
    const { consts } = workflowOf(withRoot('consts: [{a: 1.50}, {b: "${consts.a}-${consts.c}"}, {c: true}]'));
    expect(Object.fromEntries(consts)).toEqual({ a: '1.5', b: '1.5-${consts.c}', c: 'true' });
  });

  test('a params schema is found in the working directory, then beside the file', () => {
    const schema = (name: string) => JSON.stringify({ type: 'object', properties: { [name]: { type: 'string' } } });
    const text = withRoot('working_dir: ../app\nparams: {schema: ./p.json}');
    const nameFrom = (files: Record<string, string>) => workflowOf(text, { files }).params.declared[0].name;
    expect(nameFrom({ '/flows/p.json': schema('near') })).toBe('near');
    expect(nameFrom({ '/flows/p.json': schema('near'), '/app/p.json': schema('app') })).toBe('app');
  });

  refuses(withRoot, [
    ['output: X', 'has invalid keys: output'],
    ['workingDir: x', 'has invalid keys: workingDir', 'use snake_case keys (workingDir -> working_dir)'],
    ['precondition: x', 'use "preconditions"'],
    ['handler_on: {cancel: {run: x}}', 'has invalid keys: cancel'],
    ['defaults: {working_dir: x}', 'has invalid keys: working_dir'],
    ['timeout_sec: "5"', 'timeout_sec must be an integer'],
    [`name: ${'n'.repeat(41)}`, 'name must be less than 40 characters'],
    ['type: tree', 'invalid type: tree', 'graph, chain, agent'],
    ['labels: a\ntags: b', 'labels and deprecated tags cannot both be set'],
    ['log_output: both', 'invalid log_output value'],
    [
      'hist_retention_days: 1\nhist_retention_runs: 1',
      'hist_retention_days and hist_retention_runs cannot both be specified',
    ],
    ['hist_retention_days: -1', 'hist_retention_days must be >= 0'],
    ['hist_retention_runs: 0', 'hist_retention_runs must be > 0'],
    ['shell: "bash \'x"', 'unterminated single quote'],
    ['worker_selector: gpu', 'worker_selector must be a map of labels or "local"'],
    ['consts: {a: 1}', 'consts must use list form'],
    ['consts: [a]', 'consts entries must be single-entry mappings'],
    ['consts: [{a: 1, b: 2}]', 'must contain exactly one key'],
    ['consts: [{_a: 1}]', 'consts key "_a" is invalid'],
    ['consts: [{a: 1}, {a: 2}]', 'is defined more than once'],
    ...['~', '[1]', '{b: 1}'].map((value) => [
      `consts: [{a: ${value}}]`,
      'must be a literal string, number, or boolean',
    ]),
    ...['.nan', '.inf'].map((value) => [
      `consts: [{a: ${value}}]`,
      'must be a literal string, number, or boolean',
      'finite',
    ]),
    ['params: [{name: n, type: list}]', 'has unsupported type'],
    ['env: A=1', 'env must be map or array'],
    ['env: [A]', 'invalid format "A" (expected KEY=value)'],
    ['env: [5]', 'expected map or string'],
    ['env: {1A: x}', 'invalid environment variable name'],
    ['env: {A: [x]}', 'the value of A must be text'],
    ['preconditions: {condition: x}', 'precondition must be a string or an array of strings'],
    ['secrets: [{provider: env, key: K}]', "'name' field is required"],
    ['secrets: [{name: a-b, provider: env, key: K}]', 'must be a valid environment variable name'],
    ['secrets: [{name: DAGU_X, provider: env, key: K}]', 'must not start with DAGU_'],
    ['secrets: [{name: DAG_RUN_ID, provider: env, key: K}]', 'collides with Dagu-managed runtime environment variable'],
    ['secrets: [&s {name: A, provider: env, key: K}, *s]', 'duplicate secret name'],
    ['secrets: [{name: A, provider: env}]', "exactly one of 'ref' or 'provider' plus 'key' is required"],
    ['secrets: [{name: A, ref: a, key: K}]', "exactly one of 'ref' or 'provider' plus 'key' is required"],
    ['secrets: [{name: A, ref: a, options: {b: c}}]', "'options' cannot be used with registry ref"],
    ['secrets: [{name: A, ref: A//b}]', 'registry ref must be a slash-separated lowercase slug path'],
    ['secrets: [{name: A, provider: env, key: K, agent: cluade}]', 'unknown provider "cluade"; choose one of'],
    ['secrets: [{name: A, provider: valt, key: K}]', 'unknown secret provider: valt', '"vault"'],
    ['retry_policy: {interval_sec: 1}', 'limit is required when retry_policy is specified'],
    ['retry_policy: {limit: $N}', 'limit must match'],
    ['retry_policy: {limit: 1, interval_sec: 0}', 'interval_sec must be >= 1'],
    ['retry_policy: {limit: 1, backoff: 1}', 'must be greater than 1.0'],
    ['retry_policy: {limit: 1, exit_code: [1]}', 'has invalid keys: exit_code'],
    ['harnesses: {mine: {prefix_args: [a]}}', 'binary is required'],
    ['llm: {provider: nobody, model: m}', 'invalid provider'],
  ]);
});

describe('schedules and mail', () => {
  test.each([
    '"15 6 * * 1-5"',
    '["0 7 * jan,JUL mon", "5/10 * ? * *"]',
    '"CRON_TZ=Europe/Oslo @daily"',
    '"@every 1h30m"',
    '{start: [{at: "2027-01-04T08:00:00+01:00", params: {a: 1}}], stop: {expression: "0 20 * * *", kind: cron}}',
  ])('schedule: %s loads', (schedule) => {
    expect(workflowOf(withRoot(`schedule: ${schedule}`)).sections).toHaveProperty('schedule');
  });

  refuses(withRoot, [
    ['schedule: "* * * * * *"', 'expected exactly 5 fields'],
    ['schedule: "61 * * * *"', 'invalid cron expression'],
    ['schedule: "0 0 L * *"', 'cannot read "L"'],
    ['schedule: "@reboot"', 'unrecognized descriptor'],
    ['schedule: "@every 90s"', 'whole number of minutes'],
    ['schedule: "TZ=UTC @every 1h"', 'takes no time zone'],
    ['schedule: "TZ=Mars/Base 0 0 * * *"', 'unknown time zone'],
    ['schedule: {begin: "0 0 * * *"}', 'has invalid keys: begin'],
    ['schedule: [{at: "2027-01-04T08:00:00"}]', 'RFC 3339'],
    ['schedule: [{at: "2027-02-30T08:00:00Z"}]', 'RFC 3339'],
    ['schedule: [{at: "2027-01-04T08:00:30Z"}]', 'seconds must be 00'],
    ['schedule: [{kind: cron, at: "2027-01-04T08:00:00Z"}]', 'kind must be at'],
    ['schedule: [{kind: cron}]', 'exactly one of expression or at'],
    ['schedule: {stop: {at: "2027-01-04T08:00:00Z"}}', 'only supported for start'],
    ['schedule: {stop: {expression: "@daily", params: {a: 1}}}', 'only supported for start'],
    ['catchup_window: 0h', 'invalid duration'],
    ['overlap_policy: queue', 'skip, all, latest'],
    ['webhook: {forward_headers: [authorization]}', 'cannot be forwarded'],
    ['mail_on: {failed: true}', 'has invalid keys: failed'],
    [
      'smtp: {password: p, oauth: {provider: microsoft}}',
      'username is required',
      'mutually exclusive',
      'tenant_id is required',
    ],
  ]);
});

describe('what Reprise lacks is refused by name', () => {
  test.each([
    ...['s3', 'redis', 'kubernetes', 'tools', 'dates'].map((key) => [withRoot(`${key}: {a: b}`), key]),
    [withRoot('type: build'), 'type: build'],
    [withRoot('secrets: [{name: A, provider: aws, key: k}]'), 'secret provider aws'],
    [withRoot('secrets: [{name: A, ref: team/key}]'), 'secret registry ref'],
    ['steps: [{run: x, dependencies: [a]}]', 'dependencies'],
    ['steps: [{id: a, run: x, outputs: [{name: o, path: p}]}]', 'outputs[].path'],
    ['steps: [{type: kubernetes, command: x}]', 'kubernetes'],
    ...['s3.upload', 'redis.get', 'xlsx.read', 'dbt@v1', 'org/repo@v2', 'source:./x@main'].map((name) => [
      `steps: [{action: "${name}", with: {a: b}}]`,
      name,
    ]),
  ])('%j', (text, feature) => {
    const problems = problemsOf(text);
    expect(problems).toMatchObject([{ unsupported: feature }]);
    expect(problems[0].message).toContain(feature);
    expect(problems[0].message).toContain('unsupported');
  });

  test('also in the base config', () => {
    expect(problemsOf(entry, { base: 'kubernetes: {namespace: a}' })).toMatchObject([
      { file: '/home/base.yaml', unsupported: 'kubernetes' },
    ]);
  });
});

describe('handlers', () => {
  test('are named for their slot, take defaults, and never loop', () => {
    const { handlers } = workflowOf(
      withRoot(
        'defaults: {timeout_sec: 4}\nhandler_on: {init: {name: n, run: a}, exit: {run: b, repeat_policy: {repeat: true}}}',
      ),
    );
    expect(handlers).toMatchObject({
      init: { name: 'onInit', timeoutSec: 4 },
      exit: { name: 'onExit', repeat: undefined },
    });
  });

  refuses(withRoot, [
    ['handler_on: {wait: {id: a, action: human.task, with: {prompt: p}}}', 'cannot be used in handler_on.wait'],
    ['handler_on: {exit: {run: x, approval: {}}}', 'approval cannot be used in handler_on.exit'],
    [
      'handler_on: {exit: {action: router.route, with: {value: v, routes: {a: [b]}}}}',
      'cannot be used in handler_on.exit',
    ],
    ['handler_on: {exit: echo}', 'invalid step data'],
  ]);
});

describe('the artifact directory', () => {
  test.each([
    ['steps: [{run: x, stdout: {artifact: a}}]', true],
    ['steps: [{foreach: {items: [], steps: [{action: artifact.list}]}}]', true],
    [withRoot('handler_on: {exit: {run: x, stderr: {artifact: a}}}'), true],
    [withRoot('artifacts: {enabled: true}'), true],
    ...[
      '${context.paths.artifacts_dir}',
      '${env.DAG_RUN_ARTIFACTS_DIR}',
      '${DAG_RUN_ARTIFACTS_DIR}',
      '$DAG_RUN_ARTIFACTS_DIR/a',
    ].map((reference) => [`steps: [{run: "ls ${reference}"}]`, true]),
    ['steps: [{run: "ls ${paths.artifacts_dir} $DAG_RUN_ARTIFACTS_DIRS"}]', false],
    [withRoot('artifacts: {dir: /a}'), false],
    ['artifacts: {enabled: false}\nsteps: [{run: ls $DAG_RUN_ARTIFACTS_DIR}]', false],
    ['steps: [{id: a, action: human.task, with: {prompt: p, artifacts: [a]}}]', false],
  ])('%j: %s', (text, enabled) => {
    expect(workflowOf(text).artifacts.enabled).toBe(enabled);
  });

  refuses(
    (step) => `artifacts: {enabled: false}\nsteps: [${step}]`,
    ['{run: x, stdout: {artifact: a}}', '{action: artifact.list}'].map((step) => [
      step,
      'require artifacts.enabled to be true',
    ]),
  );
});
