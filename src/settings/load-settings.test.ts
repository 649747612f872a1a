import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { load } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { compileSchema } from '../values/json-schema.ts';
import { configSchema } from './config-schema.ts';
import { loadSettings } from './load-settings.ts';
import { scratch, variables } from './scratch.fixture.ts';

function withConfig(content, host = {}) {
  const home = scratch({ 'config.yaml': content });
  return { home, ...loadSettings({ home }, variables({ HOME: `${home}/user`, ...host })) };
}

describe('paths', () => {
  it('keeps its store in a folder of its own under a named home, with logs and artifacts where Dagu has them, and creates nothing', () => {
    const home = scratch();
    expect(loadSettings({ home }, variables()).paths).toEqual({
      configFile: `${home}/config.yaml`,
      baseConfig: `${home}/base.yaml`,
      workflowDirs: [`${home}/dags`],
      repositories: [],
      data: `${home}/reprise/data`,
      logs: `${home}/logs`,
      artifacts: `${home}/data/artifacts`,
      homeWorkflows: `${home}/dags`,
      suspendFlags: [`${home}/suspend`],
    });
    expect(readdirSync(home)).toEqual([]);
  });

  it.each([
    [{ home: '~/flag' }, { REPRISE_HOME: '~/r' }, [], 'flag/dags', 'flag/reprise/data'],
    [{}, { REPRISE_HOME: '~/r', DAGU_HOME: '~/d' }, [], 'r/dags', 'r/reprise/data'],
    [{}, { REPRISE_HOME: '', DAGU_HOME: '~/d' }, ['.reprise/x'], 'd/dags', 'd/reprise/data'],
    [{}, {}, ['.reprise/x'], '.reprise/dags', '.reprise/reprise/data'],
    [{}, { XDG_CONFIG_HOME: 'relative' }, ['.dagu/x'], '.config/reprise/dags', '.local/share/reprise/data'],
    [{ workflowsDir: '~/f' }, { REPRISE_DAGS_DIR: '~/r', DAGU_DATA_DIR: '~/d' }, [], 'f', 'd/reprise'],
    [{}, { REPRISE_DAGS: '~/r', DAGU_DAGS_DIR: '~/d', REPRISE_DATA_DIR: '~/s' }, [], 'r', 's/reprise'],
  ])('follows %j and %j with %j, as does its locator', (flags, host, files, workflows, data) => {
    const HOME = scratch(Object.fromEntries(files.map((file) => [file, ''])));
    const { paths, locator } = loadSettings(flags, variables({ HOME, ...host }));
    expect([paths.workflowDirs[0], paths.data]).toEqual([`${HOME}/${workflows}`, `${HOME}/${data}`]);
    const elsewhere = scratch({ '.reprise/x': '' });
    expect(loadSettings({}, variables({ HOME: elsewhere, ...locator })).paths).toEqual(paths);
    expect(loadSettings({}, variables({ HOME: elsewhere, ...host, ...locator })).paths).toEqual(paths);
  });

  it.each([
    [{ home: '~/.config/dagu' }, {}, '.local/share/dagu/suspend'],
    [{ workflowsDir: '~/.config/dagu/dags' }, {}, '.local/share/dagu/suspend'],
    [{ workflowsDir: '~/.dagu/dags' }, {}, '.dagu/suspend'],
    [{}, { DAGU_SUSPEND_FLAGS_DIR: '~/flags' }, 'flags'],
  ])("finds Dagu's suspension flags from %j and %j", (flags, host, dir) => {
    const HOME = scratch();
    expect(loadSettings(flags, variables({ HOME, ...host })).paths.suspendFlags).toContain(`${HOME}/${dir}`);
  });

  it('follows the XDG variables', () => {
    const dir = scratch();
    const { paths } = loadSettings(
      {},
      variables({ HOME: dir, XDG_CONFIG_HOME: `${dir}/c`, XDG_DATA_HOME: `${dir}/d` }),
    );
    expect([paths.configFile, paths.logs]).toEqual([`${dir}/c/reprise/config.yaml`, `${dir}/d/reprise/logs`]);
  });

  it.each(['DAGU_HOME', 'REPRISE_HOME'])('lets a step name another home with %s', (name) => {
    const [HOME, other] = [scratch({ 'config.yaml': 'paths: {data_dir: ~/outer}' }), scratch()];
    for (const flags of [{}, { home: HOME }, { config: '~/config.yaml' }]) {
      const { locator } = loadSettings(flags, variables({ HOME }));
      expect(loadSettings({}, variables({ ...locator, [name]: other })).paths.data).toBe(`${other}/reprise/data`);
    }
  });

  it('reads paths in the file from its directory, and variables from the current one', () => {
    const yaml = 'paths: {dags_dir: flows, alt_dags_dir: ~/more, data_dir: "${HOME}/d", log_dir: l, docs_dir: w}';
    const { home, paths, locator } = withConfig(yaml, { DAGU_LOG_DIR: 'here' });
    expect(paths).toMatchObject({
      workflowDirs: [`${home}/flows`, `${home}/user/more`],
      data: `${home}/user/d/reprise`,
      artifacts: `${home}/user/d/artifacts`,
      logs: resolve('here'),
      wiki: `${home}/w`,
    });
    expect(loadSettings({}, variables({ HOME: scratch(), ...locator })).paths).toEqual(paths);
  });

  it('reads the file that --config names, which must exist', () => {
    const HOME = scratch({ 'other.yaml': 'log_format: json' });
    const { locator } = loadSettings({ config: '~/other.yaml' }, variables({ HOME }));
    expect(loadSettings({}, variables(locator)).logFormat).toBe('json');
    expect(() => loadSettings({ config: '~/gone.yaml' }, variables({ HOME }))).toThrow('config file not found');
  });
});

describe('settings', () => {
  const yaml = `default_shell: bash -e
env_passthrough: [A, B]
env_passthrough_prefixes: "CI_, ,"
queues:
  enabled: false
  config:
    - {name: agents, max_concurrency: 2}
    - {name: old, max_concurrency: 2, max_active_runs: 5}
    - {name: constructor}
dag_discovery: {recursive: true}
log_format: json
tz: Europe/Lisbon
secrets: {vault: {address: "http://127.0.0.1:1", token: té}}
port: 8080
auth: {mode: none}
`;

  it.each([yaml, `\uFEFF${yaml.replaceAll('\n', '\r\n')}`])('reads every setting (%#)', (content) => {
    expect(withConfig(content)).toMatchObject({
      defaultShell: 'bash -e',
      envPassthrough: ['A', 'B'],
      envPassthroughPrefixes: ['CI_'],
      queuesEnabled: false,
      queueLimits: new Map(Object.entries({ agents: 2, old: 5, constructor: 1 })),
      recursiveDiscovery: true,
      logFormat: 'json',
      timeZone: 'Europe/Lisbon',
      vault: { address: 'http://127.0.0.1:1', token: 'té' },
      notices: [],
    });
  });

  it('has a schema that agrees', () => {
    const validate = compileSchema(configSchema);
    expect(validate(load(yaml))).toEqual([]);
    expect(validate({ queues: { enabled: 3 } })).toHaveLength(1);
  });

  it.each(['', '# nothing yet\n', 'queues:\nlog_format:\n'])('takes the defaults from %j', (content) => {
    expect(withConfig(content)).toMatchObject({ queuesEnabled: true, logFormat: 'text', recursiveDiscovery: false });
  });

  it('ranks REPRISE_ over DAGU_ over the file', () => {
    const host = {
      DAGU_DEFAULT_SHELL: 'd',
      REPRISE_DEFAULT_SHELL: 'r',
      DAGU_QUEUE_ENABLED: '1',
      DAGU_ENV_PASSTHROUGH: 'X, Y',
    };
    expect(withConfig(yaml, host)).toMatchObject({
      defaultShell: 'r',
      queuesEnabled: true,
      envPassthrough: ['X', 'Y'],
    });
  });

  it('says that coordinator settings are ignored', () => {
    expect(withConfig('coordinator: {port: 1}', { DAGU_PEER_INSECURE: 'true' }).notices).toEqual([
      expect.stringContaining('ignored: coordinator, DAGU_PEER_INSECURE'),
    ]);
  });

  it.each([
    ['port: 1\nlog_format: xml', 'config.yaml:2: log_format must be text or json'],
    ['a: {enabled: [1]}\nqueues:\n\n  enabled: maybe', 'config.yaml:4: queues.enabled must be true or false'],
    ['\nqueues: 3', 'config.yaml:2: queues must be a map'],
    ['queues:\n  config: {a: 1}', 'config.yaml:2: queues.config must be a list'],
    [
      'queues:\n  config:\n  - name: a\n  - name: b\n    max_concurrency: -1',
      ':5: queues.config[1].max_concurrency must',
    ],
    ['queues:\n  config:\n  - name: a\n  - max_concurrency: 1', ':4: queues.config[1].name must be a non-empty string'],
    ['queues:\n  config:\n  - name: a\n  - name: a', ':4: queues.config[1].name must be unique'],
    ['tz: Mars/Base', 'config.yaml:1: tz must be the name of a time zone'],
    ['env_passthrough: [1]', 'env_passthrough must be a list of names'],
    ['paths:\n  data_dir: $NOWHERE/data', ':2: paths.data_dir uses the variable NOWHERE, which is not set'],
    ['- a', 'config.yaml:1: the file must be a map'],
    ['a: 1\nb: 2\na: 3', 'config.yaml:3: invalid YAML'],
    ['tz:\u00a0UTC\ndebug: true', 'no-break spaces'],
    ['auth:\n\u00a0\u00a0mode: basic', 'config.yaml:2: the file has no-break spaces'],
    ['debug: true\ntz\u00a0: UTC', 'config.yaml:2: the file has no-break spaces'],
    ['a: 1\n---\nb: 2', 'several YAML documents'],
    [Buffer.from('\uFEFFtz: UTC', 'utf16le'), 'config.yaml: it is not UTF-8'],
  ])('refuses %j', (content, fragment) => expect(() => withConfig(content)).toThrow(fragment));

  it('names a variable with a bad value', () => {
    expect(() => withConfig('', { DAGU_LOG_FORMAT: 'xml' })).toThrow('DAGU_LOG_FORMAT must be text or json');
  });

  it.each(['password: hunter2\n  x: [', 'secrets: {vault: {token: [hunter2]}}'])('does not quote %j', (content) => {
    expect(() => withConfig(content)).toThrow(/^(?![\s\S]*hunter2).*config\.yaml:\d/);
  });
});
