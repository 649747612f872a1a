import * as fs from 'node:fs';
import { expect } from 'vitest';
import { startCollector } from '../support/collector.ts';
import { eventually, isRunning } from '../support/sandbox.ts';
import { PASSPHRASE, PASSWORD, test } from '../support/sshd.ts';

const ODD = `a 'b' "c"; $(touch pasted) \`touch pasted\` \\ é\nsecond line`;
const TOKEN = 'hunter2-very-secret';

async function succeeds(box, yaml, options) {
  box.workflow(yaml);
  return box.succeeds(['start', '--run-id', 'r', 'flow'], options);
}

/** Runs steps that may fail, and gives each by its name. */
async function outcomes(box, yaml, options) {
  const { stderr } = await box.start(yaml, [], options);
  const view = await box.status();
  expect(view, stderr).toBeDefined();
  return Object.fromEntries(view.steps.map((step) => [step.name, step]));
}

test('commands run on the server with values as data, and give back outputs', async ({ box, sshd }) => {
  box.program('ssh', 'echo "$@" >> <root>/command-lines; exec /usr/bin/ssh "$@"');
  await succeeds(
    box,
    `
type: chain
working_dir: <root>
ssh: {${sshd.as()}}
params: [{name: odd, default: ${JSON.stringify(ODD)}}]
env: {UNNAMED: private}
secrets: [{name: TOKEN, provider: env, key: HOST_TOKEN}]
steps:
  - id: first
    outputs: [{name: who}]
    run: |
      mkdir "my app"; cat
      printf %s "\${params.odd}" > odd
      echo "$TOKEN" | tee token
      env > env
      cat /proc/$$/cmdline /proc/$PPID/cmdline > cmdline
      echo "who=$USER" >> "$DAGU_OUTPUT_FILE"
      echo "$DAGU_OUTPUT_FILE" > output-file
  - {action: exec, with: {command: printf, args: ["%0200000d", "0"]}, output: BIG}
  - action: ssh.run
    working_dir: ~/my app
    stdout: list.out
    with: {shell: bash -o pipefail, command: ['n=\${#BIG}', 'echo "$n \${steps.first.outputs.who} $PWD \${BASH##*/}"']}
  - {type: ssh, command: 'nohup sleep 600 >/dev/null 2>&1 & echo $! > daemon'}
  - {env: {WORD: "it's"}, stdout: perl.out, run: "#!/usr/bin/perl\\nprint $ENV{WORD};"}
`,
    { env: { HOST_TOKEN: TOKEN, ...(await startCollector()).env } },
  );
  const daemon = Number(sshd.read('daemon'));
  expect(isRunning(daemon)).toBe(true);
  process.kill(daemon);
  expect([sshd.read('odd'), sshd.read('token'), box.read('perl.out')]).toEqual([ODD, `${TOKEN}\n`, "it's"]);
  expect(box.read('list.out')).toBe(`200000 deploy ${sshd.path('my app')} bash\n`);
  expect([sshd.path('pasted'), sshd.read('output-file').trim(), box.path('user/my app')].filter(fs.existsSync)).toEqual(
    [],
  );
  expect(sshd.read('env')).toContain(`HOME=${sshd.home}\n`);
  expect(sshd.read('env')).toMatch(/^TRACEPARENT=00-/m);
  expect(sshd.read('env')).not.toMatch(/private|REPRISE|OTEL/);
  expect(box.read('command-lines') + sshd.read('cmdline')).not.toMatch(/hunter2|second line/);
  expect(box.storedWith(TOKEN)).toEqual([]);
});

test('each way to log in works, and each failure says what it was', async ({ box, sshd }) => {
  box.write('changed', `[127.0.0.1]:${sshd.port} ${box.read('user/.ssh/id_ed25519.pub')}`);
  box.write('by-name', `[localhost]:${sshd.port} ${sshd.hostKey}`);
  const locked = `key: 'locked %d "key"', passphrase: $PHRASE`;
  const steps = await outcomes(
    box,
    `
working_dir: <root>
max_active_steps: 2
ssh: {${sshd.as()}, password: $PASS}
env: {OPTION: -oProxyCommand=false}
secrets: [{name: PASS, provider: env, key: HOST_PASS}, {name: PHRASE, provider: env, key: HOST_PHRASE}]
defaults: {continue_on: failed}
steps:
  - {name: password, run: exit 3}
  - {name: list, run: ['(exit 4) && true', touch ran]}
  - {name: own255, action: ssh.run, with: {command: exit 255, ${locked}}}
  - {name: bastion, action: ssh.run, with: {command: "true", bastion: {${sshd.as()}, ${locked}}}}
  - {name: lax, action: ssh.run, with: {command: "true", known_host_file: changed, strict_host_key: false}}
  - {name: wrong, action: ssh.run, with: {command: "true", password: wrong}}
  - {name: unknown, action: ssh.run, with: {command: touch ran, known_host_file: new hosts}}
  - {name: changed, action: ssh.run, with: {command: touch ran, known_host_file: changed}}
  - name: unknownBastion
    action: ssh.run
    with: {command: touch ran, host: localhost, port: ${sshd.port}, known_host_file: by-name, bastion: {${sshd.as()}}}
  - {name: option, action: ssh.run, with: {command: "true", host: $OPTION}}
  - {name: noKey, action: ssh.run, with: {command: "true", key: absent}}
`,
    { env: { HOST_PASS: PASSWORD, HOST_PHRASE: PASSPHRASE } },
  );
  const failed = (exitCode, error) => ({ exitCode, error: expect.stringMatching(error) });
  expect(steps).toMatchObject({
    password: { ...failed(3, /^exit status 3$/), commands: ['ssh.run exit 3'] },
    list: failed(4, /^exit status 4$/),
    own255: failed(255, /^exit status 255/),
    bastion: { status: 'succeeded' },
    lax: { status: 'succeeded' },
    wrong: failed(255, /^failed to connect to SSH server.*Permission denied/s),
    unknown: failed(255, /is not known.*ssh-keyscan/),
    changed: failed(255, /has changed.*ssh-keygen -R/),
    unknownBastion: failed(255, /through bastion host.*key of \[127.0.0.1\]:\d+ is not known/),
    option: failed(1, /with.host must be a host name/),
    noKey: failed(1, /failed to load SSH key/),
  });
  expect(fs.readdirSync(sshd.home)).toEqual([]);
  expect([...box.storedWith(PASSWORD), ...box.storedWith(PASSPHRASE)]).toEqual([]);

  box.sh(steps.unknown.error.replace(/.*with: /, ''));
  expect(box.read('new hosts')).toContain(sshd.hostKey.split(' ')[1]);
});

/** Starts a remote command with a child that ignores signals, and gives the ids of both once they run. */
async function startLong(box, sshd, { root = '', step = '' } = {}) {
  box.workflow(`
ssh: {${sshd.as()}}
${root}
steps:
  - name: long
    ${step}
    run: |
      echo began >> starts
      trap 'echo INT > signal; exit' INT
      (trap '' INT TERM; exec sleep 600) >/dev/null 2>&1 &
      echo $$ $! > ids.new; mv ids.new ids
      until [ -e go ]; do sleep 0.05; done
      kill -9 $!; echo finished; exit 7
`);
  const engine = box.spawn(['start', '--run-id', 'r', 'flow']);
  const ids = (await eventually('the remote command', () => sshd.read('ids'))).trim().split(' ');
  return { engine, ended: () => eventually('the remote processes to end', () => !ids.some(isRunning)) };
}

test('a stop sends its signal to the remote command, and then ends its whole group', async ({ box, sshd }) => {
  const { engine, ended } = await startLong(box, sshd, {
    root: 'max_clean_up_time_sec: 30',
    step: 'signal_on_stop: SIGINT',
  });
  await box.succeeds(['stop', '--run-id', 'r', 'flow']);
  await Promise.all([engine.ended, ended()]);
  expect(sshd.read('signal')).toBe('INT\n');
  expect((await box.status()).status).toBe('aborted');
});

test('a timeout ends the remote command', async ({ box, sshd }) => {
  const steps = await outcomes(
    box,
    `ssh: {${sshd.as()}}\nsteps: [{name: slow, timeout_sec: 3, run: 'sleep 600 & echo $! > id'}]`,
  );
  expect(steps.slow.exitCode).toBe(124);
  // On a very slow machine the time runs out before the command starts, and then there is nothing to end.
  await eventually('the remote process to end', () => !isRunning(sshd.read('id').trim()));
});

test('a lost connection ends the remote command, and is not taken for its exit', async ({ box, sshd }) => {
  const { engine, ended } = await startLong(box, sshd);
  const [connection] = box.sh(`ps -o pid= --ppid "$(ps -o pid= --ppid ${sshd.server.pid} | tr -d ' ')"`).split('\n');
  process.kill(Number(connection), 'SIGKILL');
  await Promise.all([engine.ended, ended()]);
  expect((await box.status()).steps[0].error).toMatch(/^lost the connection to SSH server/);
});

test('a remote command outlives its engine, and the next one adopts it', async ({ box, sshd }) => {
  const { engine } = await startLong(box, sshd, { step: 'stdout: <root>/out' });
  engine.child.kill('SIGKILL');
  await engine.ended;
  box.remove('user/.ssh/id_ed25519');
  const resumed = box.spawn(['retry', '--run-id', 'r', 'flow']);
  fs.writeFileSync(sshd.path('go'), '');
  const { stderr } = await resumed.ended;
  expect((await box.status()).steps[0], stderr).toMatchObject({ status: 'failed', exitCode: 7 });
  expect([sshd.read('starts'), box.read('out')]).toEqual(['began\n', 'finished\n']);
});

test('files and directories go both ways on an SFTP-only account, whatever their names', async ({ box, sshd }) => {
  const names = ['a b', `"it's"`, '*', '[x]?{a,b}', 'back\\slash\\*', '-rf', '#é日本', '!x', 'sub [1]/deep'];
  for (const name of names) box.write(`site */${name}`, name, 0o640);
  box.write('site */run.sh', 'new', 0o755);
  box.sh('mkdir -m 700 "site */empty" outside linked; ln -s ../outside "linked/sub [1]"');
  box.write('back/kept', 'kept');
  box.write('back/run.sh', 'old');
  box.write('old.sh', 'old');
  const copy = (name, action, source, destination) =>
    `  - {name: ${name}, action: sftp.${action}, stdout: ${name}.out, with: ${JSON.stringify({ source, destination })}}`;
  const steps = await outcomes(
    box,
    `
type: chain
working_dir: <root>
ssh: {${sshd.as('files')}, password: $PASS}
secrets: [{name: PASS, provider: env, key: HOST_PASS}]
defaults: {continue_on: failed}
steps:
  - {name: old, type: sftp, config: {source: old.sh, destination: '~/www/s [1]/run.sh'}}
${copy('up', 'upload', 'site *', 'www/s [1]')}
${copy('down', 'download', sshd.path('www/s [1]/'), 'back')}
${copy('one', 'download', 'www/s [1]/*', 'new/dir/star')}
${copy('escapes', 'download', 'www/s [1]', 'linked')}
${copy('absent', 'download', 'www/absent', 'old.sh')}
${copy('ontoDirectory', 'upload', 'old.sh', 'www/s [1]/empty')}
`,
    { env: { HOST_PASS: PASSWORD } },
  );
  expect(Object.values(steps).map(({ error }) => error ?? '')).toEqual([
    ...['', '', '', ''],
    expect.stringMatching(/cannot write into .*it is a file or a link/),
    expect.stringMatching(/www\/absent" not found/),
    expect.stringMatching(/^the transfer failed: remote rename/),
  ]);
  const tree = (dir) => fs.readdirSync(dir, { recursive: true }).sort();
  const sent = [...names, 'sub [1]', 'run.sh', 'empty'];
  expect(tree(sshd.path('www/s [1]'))).toEqual([...sent].sort());
  expect(tree(box.path('back'))).toEqual([...sent, 'kept'].sort());
  expect(names.map((name) => box.read(`back/${name}`))).toEqual(names);
  expect(['run.sh', 'a b', 'empty'].map((name) => fs.statSync(box.path('back', name)).mode & 0o777)).toEqual([
    0o755, 0o640, 0o700,
  ]);
  expect(['back/run.sh', 'new/dir/star', 'old.sh'].map((name) => box.read(name))).toEqual(['new', '*', 'old']);
  expect(tree(box.path('outside'))).toEqual([]);
  expect(box.lines('up.out')).toHaveLength(names.length + 1);
  expect(box.read('one.out')).toBe(`Downloaded www/s [1]/* (1 bytes) to ${box.path('new/dir/star')}\n`);
  expect(box.storedWith(PASSWORD)).toEqual([]);
});

test('a link is uploaded as a link, and no transfer succeeds without one', async ({ box, sshd }) => {
  box.write('site/v [2]/page', 'new');
  box.write('leaky/page', 'page');
  box.sh('ln -s "v [2]" site/current; ln -s ../site leaky/out');
  const steps = await outcomes(
    box,
    `
type: chain
working_dir: <root>
ssh: {${sshd.as('files')}}
defaults: {continue_on: failed}
steps:
  - {name: up, action: sftp.upload, with: {source: site, destination: www}}
  - {name: again, action: sftp.upload, with: {source: site, destination: www}}
  - {name: leaky, action: sftp.upload, with: {source: leaky, destination: leaky}}
  - {name: down, action: sftp.download, with: {source: www, destination: back}}
`,
  );
  expect(Object.values(steps).map(({ error }) => error ?? '')).toEqual([
    ...['', ''],
    expect.stringMatching(/^cannot upload .*leaky\/out: it is a link to \.\.\/site/),
    expect.stringMatching(/^the copy is incomplete.*www\/current/),
  ]);
  expect(fs.realpathSync(sshd.path('www/current'))).toBe(sshd.path('www/v [2]'));
  expect(fs.readdirSync(sshd.home)).toEqual(['www']);
  expect(box.read('back/v [2]/page')).toBe('new');
});
