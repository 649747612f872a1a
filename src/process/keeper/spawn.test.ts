import { closeSync, mkdtempSync, openSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { openLibc } from './libc.ts';
import { bindSpawn } from './posix-spawn.ts';
import { nodeSpawn } from './spawn.ts';

const dir = realpathSync(mkdtempSync(join(tmpdir(), 'reprise-spawn-')));
afterAll(() => rmSync(dir, { recursive: true }));

const isLinux = process.platform === 'linux';
const posixSpawn = isLinux ? bindSpawn(openLibc()) : undefined;
const base = { cwd: dir, env: { PATH: '/nowhere:/usr/bin:/bin' }, stdio: ['ignore', 'ignore', 'ignore'] };

async function run(spawn, program, args, env = {}) {
  const out = openSync(join(dir, 'out'), 'w');
  const { pid, exited } = spawn({ ...base, program, args, env: { ...base.env, ...env }, stdio: ['ignore', out, out] });
  closeSync(out);
  return { pid, ...(await exited), output: readFileSync(join(dir, 'out'), 'utf8') };
}

describe.each([['Node', nodeSpawn], ...(isLinux ? [['posix_spawn', posixSpawn]] : [])])('%s', (_name, spawn) => {
  test('passes arguments, directory and environment exactly', async () => {
    expect((await run(spawn, 'sh', ['-c', 'pwd -P; cat; printf "[%s]" "$@"', 'sh', '', 'é 語'])).output).toBe(
      `${dir}\n[][é 語]`,
    );
    expect((await run(spawn, 'env', [], { 1: 'a=b\nc' })).output).toBe(`1=a=b\nc\nPATH=${base.env.PATH}\n`);
  });

  test('reports an exit code or a signal', async () => {
    expect(await run(spawn, '/bin/sh', ['-c', 'exit 200'])).toMatchObject({ code: 200, signal: null });
    expect(await run(spawn, 'sh', ['-c', 'kill -PIPE $$'])).toMatchObject({ code: null, signal: 'SIGPIPE' });
  });

  test('makes the child the leader of a group', async () => {
    const { pid, output } = await run(spawn, 'sh', ['-c', 'ps -o pgid= -p $$']);
    expect(Number(output)).toBe(pid);
  });

  test('collects many children at once', async () => {
    const exits = Array.from(
      { length: 40 },
      (_, code) => spawn({ ...base, program: 'sh', args: ['-c', `exit ${code}`] }).exited,
    );
    expect((await Promise.all(exits)).map(({ code }) => code)).toEqual([...exits.keys()]);
  });
});

test.runIf(isLinux)('posix_spawn leaves the odd cases to Node', () => {
  writeFileSync(join(dir, 'no-shebang'), 'true\n', { mode: 0o755 });
  for (const odd of [
    { program: 'missing' },
    { program: './no-shebang' },
    { cwd: '/nowhere' },
    { args: ['a\0b'] },
    { env: { PATH: '.:/bin' } },
  ]) {
    expect(posixSpawn({ ...base, program: 'true', args: [], ...odd })).toBeUndefined();
  }
});
