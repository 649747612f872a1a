import { cpSync, mkdtempSync, readdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { command, test } from './support/sandbox.ts';

test('validate and start give the same one error for a cycle, and no run is recorded', async ({ box }) => {
  box.workflow(
    'name: flow\nsteps:\n  - {id: a, depends: b, run: touch <root>/ran}\n  - {id: b, depends: a, run: touch <root>/ran}',
  );
  for (const verb of ['validate', 'start']) {
    const { stderr } = await box.fails([verb, 'flow']);
    expect(stderr.match(/flow\.yaml:\d+:\d+/g)).toHaveLength(1);
    expect(stderr).toContain('cyclic plan detected');
  }
  await box.fails(['status', 'flow']);
  expect(box.exists('ran')).toBe(false);
});

test('a misspelt key gets its place and a suggestion, and no stack trace', async ({ box }) => {
  const { code, stderr } = await box.start('steps:\n  - run: "true"\n    timout_sec: 5\n');
  expect(code).toBe(1);
  expect(stderr).toMatch(/flow\.yaml:3:5.*steps\[0\].*timout_sec.*timeout_sec/);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('a missing agent CLI is named, with how to get it', async ({ box }) => {
  box.env.PATH = box.path('bin');
  const { stderr } = await box.start(
    'working_dir: .\nsteps: [{action: harness.run, with: {provider: claude, prompt: Hello}}]',
  );
  expect(stderr).toMatch(/failed to resolve binary "claude".*npm install/s);
});

const clean = `working_dir: .
steps:
  - id: one
    env: {WORD: café}
    run: |
      echo "$WORD" > out.txt
  - id: two
    depends: one
    env: {WORD: café}
    run: |
      cat <<END >> out.txt
      $WORD
      END
`;
const merged = clean
  .replace('env: {WORD: café}', '<<: &shared {env: {WORD: café}}')
  .replace('    env: {WORD: café}\n', '    <<: *shared\n');

for (const [form, dir, text] of [
  ['clean', 'plain', clean],
  ['with a byte-order mark and CRLF', 'plain', `\uFEFF${clean.replaceAll('\n', '\r\n')}`],
  ['with anchors and merge keys', 'plain', merged],
  ['under a path with spaces and accents', "mes données d'été", clean],
]) {
  test(`a workflow saved ${form} gives the same result`, async ({ box }) => {
    await box.succeeds(['start', box.write(`${dir}/flow.yaml`, text)], {
      env: { REPRISE_HOME: box.path(dir, 'home') },
    });
    expect(box.read(`${dir}/out.txt`)).toBe('café\ncafé\n');
  });
}

test('a workflow that is not UTF-8 is refused with the cause', async ({ box }) => {
  const { stderr } = await box.fails(['start', box.write('flow.yaml', Buffer.from(clean, 'latin1'))]);
  expect(stderr).toContain('not UTF-8');
});

test('a one-step run loads no library and no part of Node that it does not use', async ({ box }) => {
  const spy = box.write(
    'spy.cjs',
    `const vm = require('node:vm');
    const scripts = [];
    vm.Script = class extends vm.Script {
      constructor(source, options) {
        super(source, options);
        scripts.push('Script ' + require('node:path').basename(options.filename));
      }
    };
    process.on('exit', () => {
      const loaded = [...Object.keys(require.cache), ...process.moduleLoadList, ...scripts];
      if (process.argv[2] === 'start') require('node:fs').writeFileSync(${JSON.stringify(box.path('loaded'))}, loaded.join('\\n'));
    });`,
  );
  const { code } = await box.start('steps: [{run: "true"}]', [], { env: { NODE_OPTIONS: `--require "${spy}"` } });
  expect(code).toBe(0);
  const loaded = box.lines('loaded');
  const sqlite = Number(process.versions.napi) >= 10 ? 'better-sqlite3-napi' : 'better-sqlite3';
  expect(loaded.filter((name) => name.startsWith('Script '))).toEqual(['Script main.cjs', `Script ${sqlite}`]);
  const addon = expect.stringMatching(`/node_modules/${sqlite}/.*\\.node$`);
  expect(loaded.filter((path) => path.includes('/node_modules/'))).toEqual([addon]);
  expect(loaded.filter((name) => /^NativeModule (https?|tls|zlib|crypto)$/.test(name))).toEqual([]);
});

test('a command that works leaves its compiled code for the next, and a damaged copy is made again', async ({
  box,
}) => {
  // A copy of the build beside it, so that it finds the same dependencies and no other test shares its cache.
  const built = dirname(command());
  const copy = mkdtempSync(`${built}-`);
  onTestFinished(() => rmSync(copy, { recursive: true }));
  cpSync(built, copy, { recursive: true, filter: (path) => !path.startsWith(join(built, 'cache-')) });
  const options = { program: [process.execPath, join(copy, 'reprise.cjs')] };

  await box.fails(['status', 'missing'], options);
  const caches = () => readdirSync(copy).filter((name) => name.startsWith('cache-'));
  expect(caches()).toEqual([]);
  const withNoUmask = ['/bin/sh', '-c', 'umask 0; exec "$@"', 'sh', ...options.program];
  const { stdout } = await box.succeeds(['config'], { program: withNoUmask });
  const dir = join(copy, caches()[0]);
  const entries = readdirSync(dir).map((name) => join(dir, name));
  expect(entries.map((path) => basename(path))).toEqual(
    expect.arrayContaining(['main-config', expect.stringMatching(/^config-/)]),
  );
  // Whoever could write there could make the next command run their code.
  expect([dir, ...entries].filter((path) => statSync(path).mode & 0o022)).toEqual([]);

  const inodes = () => entries.map((path) => statSync(path).ino);
  const before = inodes();
  await box.succeeds(['config'], options);
  expect(inodes()).toEqual(before);

  for (const path of entries) truncateSync(path, 100);
  expect((await box.succeeds(['config'], options)).stdout).toBe(stdout);
  for (const path of entries) expect(statSync(path).size).toBeGreaterThan(100);
});
