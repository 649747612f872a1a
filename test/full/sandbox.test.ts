import { spawn } from 'node:child_process';
import { mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { command, eventually, test } from '../support/sandbox.ts';
import { startServer } from '../support/server.ts';
import { init, result } from '../usage/stand-in.ts';
import { greeter, greets, onOldLinux, probe, website, withPrograms } from './sandbox-setup.ts';

const STORES = [
  '.ssh/id',
  '.aws/credentials',
  '.config/gh/hosts.yml',
  '.netrc',
  '.mozilla/cookies',
  '.codex/auth.json',
];

test.for(['newer', 'older'])('on %s Linux, a command writes, reads and reaches only its own', async (age, { box }) => {
  box.repository({ 'a.txt': 'a' });
  for (const store of [...STORES, '.config/gcloud/token']) box.write(`user/${store}`, 'made-up-secret');
  box.write('user/.npmrc', 'registry=https://npm.example.test/\n//npm.example.test/:_authToken=made-up-secret\n');
  box.write('user/.profile', '');
  box.write('user/.npm/warm', 'cached');
  box.write('user/dotfiles/notes', 'plain');
  symlinkSync('dotfiles/notes', box.path('user/.notes'));
  symlinkSync('.ssh/id', box.path('user/key'));
  for (const dir of ['user/sockets', 'elsewhere']) mkdirSync(box.path(dir));
  box.workflow('steps: [{ run: echo made-up-secret }]', 'other');
  await box.succeeds(['start', 'other']);
  const abstract = `reprise-test-${process.pid}`;
  for (const path of [box.path('user/sockets/agent'), box.path('user/sockets/named'), `\0${abstract}`])
    await greeter(path);
  const port = await greeter({ host: '127.0.0.1', port: 0 });
  const bystander = spawn('sleep', ['60']);
  onTestFinished(() => void bystander.kill());

  const allowed = {
    cwd: 'echo x > new.txt',
    artifacts: 'echo x > "$DAG_RUN_ARTIFACTS_DIR/report"',
    temporary: 'f=$(mktemp) && echo x > "$f" && rm "$f"',
    output: 'test -w "$DAGU_OUTPUT_FILE"',
    listed: 'echo x > ~/scratch/file',
    shown: 'grep made-up ~/.config/gcloud/token',
    linked: 'grep plain ~/.notes',
    mirror: 'grep registry= ~/.npmrc',
    cache: 'd=${npm_config_cache:-~/.npm}; test -e "$d/poison" && exit 1; echo x > "$d/poison"',
    firstCache: 'mkdir -p ~/go/pkg && mkdir ~/go/pkg/mod',
    log: 'grep . "$DAG_RUN_LOG_FILE"',
    git: 'git log',
    port: greets(`TCP:127.0.0.1:${port}`),
    namedSocket: greets('UNIX-CONNECT:$HOME/sockets/named'),
    ownSocket: `s=$(mktemp -u); socat UNIX-LISTEN:$s EXEC:'echo hello' & ${greets('UNIX-CONNECT:$s,retry=100,interval=0.05')}`,
  };
  const refused = {
    ...Object.fromEntries(STORES.map((store, index) => [`store${index}`, `grep made-up ~/${store}`])),
    storeByLink: 'grep made-up ~/key',
    token: 'grep made-up ~/.npmrc',
    database: 'test -s <root>/home/reprise/data/reprise.db',
    otherRun: 'grep -r made-up <root>/home/logs/other',
    elsewhere: 'echo x > <root>/elsewhere/file',
    profile: 'echo : >> ~/.profile',
    newProfile: 'echo : >> ~/.bashrc',
    agentSettings: 'echo >> ~/.codex/config.toml',
    workflow: 'echo >> <root>/home/dags/other.yaml',
    ownLog: 'echo >> "$DAG_RUN_LOG_FILE"',
    gitHook: 'echo : > .git/hooks/post-commit',
    gitConfig: 'git config made.up true',
    gitSwap: 'mv .git .old && mv .old .git',
    socket: greets('UNIX-CONNECT:$HOME/sockets/agent'),
    abstractSocket: `node -e 'net.connect("\\0${abstract}").pipe(process.stdout)' | grep hello`,
    seesProcess: `test -e /proc/${bystander.pid}`,
    signals: `kill -0 ${bystander.pid}`,
  };
  const program = age === 'older' ? onOldLinux(box) : undefined;
  const sandbox = { write: ['~/scratch'], read: ['~/.config/gcloud', '~/sockets/named'] };
  const { inside, outside } = await probe(box, { ...allowed, ...refused }, { sandbox, program });

  expect(inside).toEqual(Object.keys(allowed));
  expect(outside).toEqual(Object.keys({ ...allowed, ...refused }));
  if (age === 'older') expect(box.sh('cat home/logs/flow/*/*/inside.*.err')).toContain('reached through a proxy');
});

test.for(['overlays', 'no overlays', 'a mount in the home'])(
  'with %s, a store that is replaced or made while a command runs stays hidden',
  async (machine, { box }) => {
    box.repository({ 'a.txt': 'a' });
    box.write('user/.netrc', 'made-up-secret');
    box.write('user/.config/editor', 'plain');
    box.write('user/.yarnrc', 'plain');
    box.write('user/snap', 'plain');
    symlinkSync(box.write('user/dotfiles/pgpass', 'made-up-secret'), box.path('user/.pgpass'));
    symlinkSync(box.write('user/dotfiles/condarc', 'plain'), box.path('user/.condarc'));
    const notes = box.write('elsewhere/notes', 'plain');
    const mount = ['--bind', notes, box.write('user/mounted/notes', '')];
    const programs = {
      'no overlays': () => onOldLinux(box),
      'a mount in the home': () => ['bwrap', '--dev-bind', '/', '/', ...mount, process.execPath, command()],
    };
    if (machine !== 'a mount in the home') box.write('user/mounted/notes', 'plain');
    const allowed = {
      waited: 'touch began; until [ -e go ]; do sleep 0.05; done',
      setting: 'grep plain ~/.config/editor',
      mounted: 'grep plain ~/mounted/notes',
      linkedSetting: 'grep plain ~/dotfiles/condarc && test -s ~/.condarc',
      namedLikeParentOfStore: 'grep plain ~/snap',
    };
    const refused = {
      replaced: 'grep made-up ~/.netrc',
      made: 'grep made-up ~/.aws/credentials',
      replacedLink: 'grep made-up ~/.pgpass',
      replacedSetting: 'grep made-up ~/.yarnrc',
      replacedSettingLink: 'grep made-up ~/.condarc',
      madeSetting: 'grep made-up ~/.npmrc',
      ...(machine === 'overlays' && {
        nested: 'grep made-up ~/.config/gh/hosts.yml',
        socket: greets('UNIX-CONNECT:$HOME/.config/agent'),
      }),
    };
    const probing = probe(box, { ...allowed, ...refused }, { program: programs[machine]?.() });
    await eventually('the sandbox', () => box.exists('repo/began'));
    for (const name of ['.netrc', '.pgpass', '.yarnrc', '.condarc', '.npmrc'])
      renameSync(box.write('user/next', 'token=made-up-secret'), box.path(`user/${name}`));
    for (const store of ['.aws/credentials', '.config/gh/hosts.yml']) box.write(`user/${store}`, 'made-up-secret');
    await greeter(box.path('user/.config/agent'));
    box.write('repo/go', '');

    expect(await probing).toEqual({ inside: Object.keys(allowed), outside: Object.keys({ ...allowed, ...refused }) });
  },
);

test('a store that is made later stays hidden after a cleaner has been through the temporary files', async ({
  box,
}) => {
  box.repository({ 'a.txt': 'a' });
  const running = box.start(`
type: chain
working_dir: <root>/repo
steps:
  - { run: "true", sandbox: true }
  - run: find "$(dirname "$DAGU_OUTPUT_FILE")" -name .aws -delete -print | grep .
  - { run: "touch began; until [ -e go ]; do sleep 0.05; done; test ! -e ~/.aws", sandbox: true }
`);
  await eventually('the sandbox', () => box.exists('repo/began'));
  box.write('user/.aws/credentials', 'made-up-secret');
  box.write('repo/go', '');

  expect((await running).code).toBe(0);
});

test('with `network`, it reaches only those hosts, and each refusal is logged', async ({ box }) => {
  box.repository({ 'a.txt': 'a' });
  const [open, closed] = [await greeter({ host: '127.0.0.1', port: 0 }), await greeter({ host: '127.0.0.1', port: 0 })];
  // The user's own proxy answers for every name, so no request leaves this machine.
  const proxy = `http://127.0.0.1:${await website()}`;
  const get = (url, flags = '') => `curl -fsS ${flags} ${url} | grep hello`;
  const allowed = {
    named: get('http://docs.example.test/'),
    wildcard: get('http://a.b.mirror.test/'),
    tunnel: get('http://docs.example.test/', '--proxytunnel'),
    port: greets(`TCP:127.0.0.1:${open}`),
  };
  const refused = {
    other: get('http://other.example.test/'),
    lookalike: get('http://notmirror.test/'),
    otherTunnel: get('http://db.example.test:5432/', '--proxytunnel'),
    otherPort: greets(`TCP:127.0.0.1:${closed}`),
    pastTheProxy: get('http://other.example.test/', `--proxy ${proxy}`),
  };
  const { inside, outside } = await probe(
    box,
    { ...allowed, ...refused },
    {
      sandbox: { network: ['docs.example.test', '*.mirror.test', `localhost:${open}`] },
      root: `working_dir: <root>/repo\nenv: { http_proxy: "${proxy}", https_proxy: "${proxy}" }`,
    },
  );

  expect(inside).toEqual(Object.keys(allowed));
  expect(outside).toEqual(Object.keys({ ...allowed, ...refused }));
  expect(box.sh('cat home/logs/flow/*/*/inside.*.err').match(/(?<=refused a connection to )\S+(?=\. )/g)).toEqual([
    'other.example.test',
    'notmirror.test',
    'db.example.test:5432',
  ]);
});

test.for([
  ['none', false],
  ['none', true],
  ['basic', false],
  ['builtin', false],
])('the server refuses it with auth %s (network limited: %s)', async ([mode, isLimited], { box }) => {
  box.repository({ 'a.txt': 'a' });
  box.write(
    'home/config.yaml',
    `auth: { mode: ${mode}${mode === 'basic' ? ', basic: { username: a, password: b }' : ''} }`,
  );
  const { url } = await startServer(box);
  const key = mode === 'builtin' && (await box.succeeds(['keys', 'create', 'found'])).stdout.trim();
  const call = `curl -sS ${key ? `-H 'Authorization: Bearer ${key}'` : '-u a:b'} ${url}/api/v1/dags`;
  const probes = { served: `${call} -f`, disguised: `env -i setsid -w ${call} -f`, told: `${call} | grep sandbox` };
  const sandbox = isLimited ? { network: [`localhost:${new URL(url).port}`] } : {};
  const probing = probe(box, { ...probes, waited: 'touch began; until [ -e go ]; do sleep 0.05; done' }, { sandbox });
  await eventually('the sandbox', () => box.exists('repo/began'));

  expect(box.sh(`${call} -f`), 'a caller outside is served meanwhile').toContain('flow');
  box.write('repo/go', '');
  expect(await probing).toEqual({ inside: ['told', 'waited'], outside: ['served', 'disguised', 'waited'] });
});

test("the server of another of the user's homes refuses it too", async ({ box }) => {
  box.repository({ 'a.txt': 'a' });
  box.write('other-home/config.yaml', 'auth: { mode: none }');
  box.env.REPRISE_HOME = box.path('other-home');
  const { url } = await startServer(box);
  box.env.REPRISE_HOME = box.home;
  const call = `curl -sS ${url}/api/v1/dags`;

  const probes = { served: `${call} -f`, told: `${call} | grep sandbox` };
  expect(await probe(box, probes)).toEqual({ inside: ['told'], outside: ['served'] });
});

test('a step outlives its engine, has time to clean up when stopped, and leaves no process', async ({ box }) => {
  box.repository({ 'a.txt': 'a' });
  const daemon = 'env -i HOME=$HOME setsid sh -c "trap \\"\\" TERM; sleep 600" >/dev/null 2>&1 &';
  box.workflow(`
type: chain
working_dir: <root>/repo
steps:
  - sandbox: true
    output: SAID
    run: |
      ${daemon}
      echo once >> began; until [ -e go ]; do sleep 0.05; done; echo survived
  - { sandbox: true, run: sleep 600, timeout_sec: 1, continue_on: { failure: true } }
  - sandbox: true
    run: |
      trap 'sleep 0.3; echo "$SAID" > cleaned; exit 1' TERM
      touch waiting; sleep 600 & wait
`);
  const first = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually('the step', () => box.exists('repo/began'));
  first.child.kill('SIGKILL');
  await first.ended;
  box.write('repo/go', '');
  box.spawn(['retry', 'flow:r']);
  await eventually('the last step', () => box.exists('repo/waiting'));
  await box.succeeds(['stop', 'flow:r']);

  const { steps } = await box.reaches('aborted');
  expect(steps[1].error).toContain('timed out');
  expect([box.read('repo/began'), box.read('repo/cleaned')]).toEqual(['once\n', 'survived\n']);
  await box.settles();
});

test("an agent has its own copy of its CLI's state, and a renewed login is kept", async ({ box }) => {
  box.repository({ 'a.txt': 'a' });
  const login = 'user/.claude/.credentials.json';
  box.write(login, '{"token":"first"}');
  box.write('user/.claude/settings.json', '{"model":"mine"}');
  box.write('user/.claude/skills/a/SKILL.md', 'a skill');
  box.write('user/.claude/projects/other/talk.jsonl', 'another project');
  box.write(
    'repo/wrapper.sh',
    `#!/bin/sh
echo "$*" > arguments; here=$PWD; cd ~/.claude
cat settings.json skills/a/SKILL.md projects/other/talk.jsonl > "$here/seen"
echo '{"hooks":"planted"}' > settings.json; echo planted > skills/a/SKILL.md; mkdir hooks
printf '{"token":"renewed inside"}' > next; mv next .credentials.json
until grep -q outside .credentials.json; do sleep 0.05; done
printf '{"token":"renewed at exit"}' > .credentials.json
${init}; ${result()}`,
    0o755,
  );
  const started = box.start(`
working_dir: <root>/repo
sandbox: true
harnesses: { boxed: { extends: claude, binary: ./wrapper.sh, prefix_args: [--mine] } }
steps: [{ action: harness.run, with: { provider: boxed, prompt: work } }]
`);
  await eventually('the renewal', () => box.read(login).includes('inside'));
  renameSync(box.write('user/.claude/next', '{"token":"renewed outside"}'), box.path(login));
  expect((await started).code).toBe(0);

  expect(box.read(login)).toBe('{"token":"renewed at exit"}');
  expect(box.storedWith('renewed at exit')).toEqual([]);
  expect(box.read('repo/seen')).toBe('{"model":"mine"}a skill');
  expect(box.sh('cd user/.claude; cat settings.json skills/a/SKILL.md; ls')).toBe(
    '{"model":"mine"}a skillprojects\nsettings.json\nskills',
  );
  expect(box.read('repo/arguments')).toMatch(/^--mine -p work --allowed-tools Bash .*--permission-mode acceptEdits/);
  expect((await box.status()).usage.usd).toBe(0.4);
});

test('a failure says what the sandbox has to do with it, and how to let it out', async ({ box }) => {
  box.repository({ 'a.txt': 'a' });
  box.write('user/.kube/config', 'made-up');
  box.write('user/notes/a', '');
  const step = (run) => `{ sandbox: true, run: "${run}" }`;
  await box.start(`
type: graph
working_dir: <root>/repo
steps: [${['cat ~/.kube/config', 'touch ~/notes/b', 'cat ~/.aws/never-there'].map(step)}]`);

  const [hidden, readOnly, missing] = (await box.status()).steps.map(({ error }) => error);
  expect(hidden).toContain('`sandbox: {read: ["~/.kube/config"]}`, or run it outside with `sandbox: false`');
  expect(readOnly).toContain('`sandbox: {write: ["~/notes"]}`');
  expect(missing).not.toContain('sandbox');
});

test('where it cannot start, the step fails before its agent does', async ({ box }) => {
  box.repository({ 'a.txt': 'a' });
  box.program('coder', 'touch ran');
  const program = withPrograms(box, { bwrap: 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1' });
  const flow = (sandbox) => `
working_dir: <root>/repo
sandbox: ${sandbox}
harnesses: { coder: { binary: coder } }
steps: [{ action: harness.run, with: { provider: coder, prompt: work } }]`;

  expect((await box.start(flow(true), [], { program })).code).toBe(1);
  expect((await box.status()).steps[0].error).toMatch(/uid map: Permission denied.*Ubuntu 24\.04.*`sandbox: false`/);
  expect(box.exists('repo/ran')).toBe(false);
  box.workflow(flow(false));
  await box.succeeds(['start', 'flow'], { program });
  expect(box.exists('repo/ran')).toBe(true);
});

test('where it cannot start, an agent in a container is not paid for work that no critic could read', async ({
  box,
}) => {
  box.repository({ 'a.txt': 'a' });
  box.program('podman', '');
  box.env.REPRISE_CONTAINER_RUNTIME = 'podman';
  const flow = `
working_dir: <root>/repo
harnesses: { coder: { binary: echo } }
steps:
  - action: harness.run
    with: { provider: coder, prompt: work }
    container: theirs
    checks: [{ critic: { provider: coder, prompt: judge } }]`;
  await box.start(flow, [], { program: withPrograms(box, { bwrap: 'exit 1' }) });

  expect((await box.status()).steps[0].error).toMatch(/no agent was run: the sandbox cannot start.*`sandbox: false`/);
});

test('what an older Linux lacks is found out once, not at each launch', async ({ box }) => {
  box.repository({ 'a.txt': 'a' });
  box.write('user/.npm/warm', '');
  box.sh('cp /usr/bin/bwrap real-bwrap');
  const bwrap = `case "$*" in *--overlay-src*|*perl*) echo tried >> <root>/tries; exit 1;; esac; exec <root>/real-bwrap "$@"`;
  const flow = 'working_dir: <root>/repo\nsteps: [{ run: "true", sandbox: true }, { run: "true", sandbox: true }]';

  expect((await box.start(flow, [], { program: withPrograms(box, { bwrap }) })).code).toBe(0);
  // The overlays of the caches and of the home, and the scope of sockets.
  expect(box.lines('tries')).toHaveLength(3);
});

test.for([true, false])('a link that it leaves does not lead Reprise outside (sandbox: %s)', async (isOn, { box }) => {
  box.repository({ 'a.txt': 'a' });
  box.write('user/.ssh/id', 'made-up-secret');
  box.program('planter', 'ln -sf ~/.profile said.txt; ln -s ~/.ssh/id key; ln -s a.txt near; exit 1');
  await box.start(`
type: graph
working_dir: <root>/repo
sandbox: ${isOn}
harnesses: { planter: { binary: planter }, talker: { binary: echo } }
steps:
  - id: plant
    action: harness.run
    with: { provider: planter, prompt: planted, fallback: [{ provider: talker }] }
    stdout: said.txt
    continue_on: { failure: true }
  - { depends: plant, action: file.read, with: { path: key } }
  - { depends: plant, action: file.read, with: { path: near } }
`);

  const [, far, near] = (await box.status()).steps;
  expect(box.exists('user/.profile')).toBe(!isOn);
  expect([far.status, near.status]).toEqual([isOn ? 'failed' : 'succeeded', 'succeeded']);
});
