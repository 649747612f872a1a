import { spawn } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { test } from '../support/sandbox.ts';
import { greeter, greets, probe } from './sandbox-setup.ts';

const STORES = [
  '.ssh/id',
  '.aws/credentials',
  '.config/gh/hosts.yml',
  '.netrc',
  '.mozilla/cookies',
  '.codex/auth.json',
];

test('a command writes, reads and reaches only what is its own', async ({ box }) => {
  box.repository({ 'a.txt': 'a' });
  for (const store of [...STORES, '.config/gcloud/token']) box.write(`user/${store}`, 'made-up-secret');
  box.write('user/.npmrc', 'registry=https://npm.example.test/\n//npm.example.test/:_authToken=made-up-secret\n');
  box.write('user/.profile', '');
  box.write('user/.npm/warm', 'cached');
  box.write('user/dotfiles/notes', 'plain');
  symlinkSync('dotfiles/notes', box.path('user/.notes'));
  symlinkSync('.ssh/id', box.path('user/key'));
  for (const dir of ['user/scratch', 'user/sockets', 'elsewhere']) mkdirSync(box.path(dir));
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
  const sandbox = { write: ['~/scratch'], read: ['~/.config/gcloud', '~/sockets/named'] };
  const { inside, outside } = await probe(box, { ...allowed, ...refused }, { sandbox });

  expect(inside).toEqual(Object.keys(allowed));
  expect(outside).toEqual(Object.keys({ ...allowed, ...refused }));
});
