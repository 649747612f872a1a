import { describe, expect, test } from 'vitest';
import { compileSchema } from '../values/json-schema.ts';
import { failureOf, loadAction, testAttempt } from './attempt.fixture.ts';
import { action, printed } from './running.fixture.ts';

const url = 'http://127.0.0.1/';

describe('loading with', () => {
  test.each([
    ['noop', { a: 1 }, 'noop does not accept with'],
    ['log.write', {}, 'with.message is required'],
    ['log.write', { message: ' ' }, 'with.message must be a non-empty string'],
    ['log.write', { message: 3 }, 'with.message must be a non-empty string'],
    ['outputs.write', {}, 'with.values is required'],
    ['outputs.write', { values: {} }, 'must not be empty'],
    ['outputs.write', { values: [1] }, 'must be an object'],
    ['outputs.write', { values: { ' ': 1 } }, 'empty key'],
    ['outputs.write', { values: { a: 1 }, constructor: 1 }, 'unsupported field "constructor"'],
    ['http.request', { url }, 'with.method is required'],
    ['http.request', { method: 'GET' }, 'with.url is required'],
    ['http.request', { method: '', url }, 'with.method must be a non-empty string'],
    ['http.request', { method: 'GET', url: 1 }, 'with.url must be a non-empty string'],
    ['http.request', { method: 'GET', url, headers: { a: [] } }, 'must be a map of strings, and "a" is not one'],
    ['http.request', { method: 'GET', url, timeout: '5m' }, 'must be a number of seconds'],
    ['file.stat', {}, 'path is required for stat'],
    ['file.delete', { path: '' }, 'path is required for delete'],
    ['file.delete', { path: 'a', recursive: 'sure' }, 'must be a boolean'],
    ['file.copy', { destination: 'b' }, 'source is required for copy'],
    ['file.move', { source: 'a' }, 'destination is required for move'],
    ['file.write', { path: 'a' }, 'content is required for write'],
    ['file.write', { path: 'a', content: 1 }, 'content must be a string'],
    ['file.write', { path: 'a', content: '', mode: '0999' }, 'must be an octal string'],
    ['file.mkdir', { path: 'a', mode: 755 }, 'must be an octal string'],
    ['file.read', { path: 'a', format: 'xml' }, 'format must be raw or json'],
    ['file.read', { path: 'a', max_bytes: -1 }, 'max_bytes must be >= 0'],
    ['file.read', { path: 'a', size: 1 }, 'invalid keys'],
    ['file.list', { path: 'a', pattern: '[a' }, 'invalid glob pattern'],
    ['artifact.write', { path: 'a', content: '', overwrite: true, atomic: false }, 'overwrite requires atomic writes'],
    ['artifact.read', {}, 'path is required for read'],
    ['wait.duration', {}, 'duration is required'],
    ['wait.duration', { duration: '1d' }, 'must be a duration'],
    ['wait.duration', { duration: 5 }, 'must be a duration'],
    ['wait.duration', { duration: '0s' }, 'must be greater than 0'],
    ['wait.duration', { duration: '-1s' }, 'must be greater than 0'],
    ['wait.file', { path: 'a', state: 'gone' }, 'state must be exists or missing'],
    ['wait.file', { path: 'a', poll_interval: 'often' }, 'must be a duration'],
    ['wait.http', { url: '/health' }, 'url must be an absolute HTTP URL'],
    ['wait.http', { url: 'ftp://127.0.0.1/' }, 'url must be an absolute HTTP URL'],
    ['wait.http', { url, status: 600 }, 'must be between 100 and 599'],
    ['wait.until', { until: '2030-02-30T00:00:00Z' }, 'must be an RFC3339'],
    ['wait.until', { until: '2030-01-01T00:00:00' }, 'must be an RFC3339'],
    ['wait.until', { until: '24:00' }, 'HH:MM[:SS]'],
    ['wait.until', { until: '09:00', timezone: 'Mars/Base' }, 'must be an IANA time zone'],
    ['wait.until', { until: '2030-01-01T00:00:00Z', timezone: 'UTC' }, 'only to a clock time'],
    ['wait.until', { until: '09:00', if_past: 'window' }, 'window is required'],
    ['wait.until', { until: '09:00', window: '1m' }, 'not allowed otherwise'],
    ['state.get', {}, 'key is required'],
    ['state.get', { key: 'a', scope: 'custom' }, 'namespace is required for custom scope'],
    ['state.get', { key: 'a', scope: 'run' }, 'scope must be'],
    ...['a//b', '/a', 'a/./b', '../a', 'a\\b'].map((key) => ['state.get', { key }, 'invalid key'] as const),
    ['state.set', { key: 'a' }, 'value is required for set'],
    ['state.diff', { key: 'a' }, 'value is required for diff'],
    ['state.set', { key: 'a', value: 1, expected_version: 'v${V}' }, 'must be an integer'],
    ['git.checkout', { path: 'a' }, 'repository is required'],
    ['git.checkout', { repository: 'r', path: '' }, 'path is required'],
    ['git.checkout', { repository: 'r', path: 'a', depth: -1 }, 'depth must be >= 0'],
    ['git.checkout', { repository: 'r', path: 'a', branch: 'b' }, 'invalid keys'],
    [
      'git.checkout',
      { repository: 'r', path: 'a', ssh_key_path: 'k', token: 't' },
      'ssh_key_path cannot be combined with token or password',
    ],
    [
      'git.checkout',
      { repository: 'r', path: 'a', username: 'u', token: 't' },
      'token cannot be combined with username/password',
    ],
    ['git.worktree.add', { force: true }, 'unsupported field'],
    ['git.worktree.add', { branch: '' }, 'must be a non-empty string'],
    ['git.worktree.add', { create_branch: 'true' }, 'must be a boolean'],
    ['git.worktree.add', { branch: 'b', base: 'main' }, 'base requires create_branch'],
    ['git.worktree.remove', {}, 'branch or path is required'],
    ['git.worktree.remove', { path: 'p', force: '${params.force}' }, 'must be a boolean'],
    ['git.worktree.remove', { path: 'p', delete_branch: true }, 'delete_branch requires branch'],
    ['git.worktree.remove', { branch: 'b', force_delete_branch: true }, 'force_delete_branch requires delete_branch'],
  ])('%s refuses %j', (name, inputs, fragment) => {
    expect(loadAction(action(name), inputs).errors).toEqual([expect.stringContaining(fragment)]);
  });

  test.each([
    ['noop', {}],
    ['file.write', { path: 'a', content: '', mode: '${MODE}', overwrite: '${params.again}' }],
    ['file.read', { path: 'a', format: '${FORMAT}', max_bytes: '10' }],
    ['artifact.list', {}],
    ['wait.duration', { duration: '${steps.plan.outputs.pause}' }],
    ['wait.http', { url: '${BASE}/health', status: '${STATUS}', headers: { 'X-Try': 1 } }],
    ['wait.until', { until: '9:30', timezone: 'Asia/Tokyo', offset: '-5m', if_past: 'window', window: '1h' }],
    ['state.set', { key: 'a/b', value: null, expected_version: '${steps.read.outputs.version}' }],
    ['git.worktree.add', { base: 'main' }],
  ])('%s accepts %j, as its schema does', (name, inputs) => {
    expect(loadAction(action(name), inputs)).toEqual({ errors: [], warnings: [], loaded: inputs });
    expect(compileSchema(action(name).inputSchema)(inputs)).toEqual([]);
  });

  test('the schema knows the required and the unknown keys', () => {
    const check = compileSchema(action('file.stat').inputSchema);
    expect(check({})).not.toEqual([]);
    expect(check({ path: 'a', size: 1 })).not.toEqual([]);
  });

  test('independent errors are reported together, each at its key', () => {
    const { errors } = loadAction(action('file.write'), { path: 1, colour: 'red' });
    expect(errors.map((error) => error.split(':')[0])).toEqual(['with.colour', 'with.path', 'with']);
  });

  test('http.request only warns of an unknown key', () => {
    const { errors, warnings } = loadAction(action('http.request'), { method: 'GET', url, retries: 3 });
    expect([errors, warnings]).toEqual([[], [expect.stringContaining('"retries"')]]);
  });

  test.each([{ output: 'X' }, { outputs: [] }, { stdout: { outputs: {} } }])('a worktree step refuses %j', (step) => {
    for (const name of ['git.worktree.add', 'git.worktree.remove']) {
      const { errors } = loadAction(action(name), { branch: 'b' }, step);
      expect(errors).toEqual([expect.stringContaining('git worktree actions have fixed outputs')]);
    }
  });
});

describe('running', () => {
  test('what held a reference is checked once it is resolved', async () => {
    expect(await failureOf(printed('wait.duration', { duration: 'soon' }))).toContain(
      'with.duration must be a duration',
    );
  });

  test.each([
    ['done', 'done\n'],
    ['done\n', 'done\n'],
    ['', '\n'],
  ])('log.write prints %j as %j', async (message, expected) => {
    expect(await printed('log.write', { message })).toBe(expected);
  });

  test('outputs.write publishes its values to the run, and prints nothing', async () => {
    const attempt = testAttempt();
    const values = { count: 2, files: ['a'] };
    expect(await action('outputs.write').run({ values }, attempt)).toEqual({ outputs: values, exportsOutputs: true });
    expect(action('outputs.write').outputNames?.({ values })).toEqual(['count', 'files']);
    expect(attempt.out()).toBe('');
  });

  test('an attempt that is already stopped does nothing', async () => {
    const attempt = testAttempt({ signal: AbortSignal.abort() });
    expect(await failureOf(action('log.write').run({ message: 'a' }, attempt))).toBe('log.write was stopped');
    expect(attempt.out()).toBe('');
  });
});
