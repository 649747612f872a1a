import { EventEmitter, once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { Fifos } from './fifos.ts';
import { openLibc } from './libc.ts';
import { bindPipes } from './pipes.ts';
import { nodeSpawn } from './spawn.ts';

const dir = mkdtempSync(join(tmpdir(), 'reprise-pipes-'));
afterAll(() => rmSync(dir, { recursive: true }));

const kinds = [['FIFOs', new Fifos(dir)], ...(process.platform === 'linux' ? [['pipe2', bindPipes(openLibc())]] : [])];

async function outputOf(pipes, script) {
  const chunks = [];
  const reader = new EventEmitter();
  const ended = once(reader, 'end');
  const pipe = pipes.open({ data: (chunk) => chunks.push(chunk), end: () => reader.emit('end') });
  const stdio = ['ignore', pipe.writeFd, pipe.writeFd];
  await nodeSpawn({ program: '/bin/sh', args: ['-c', script], cwd: dir, env: { PATH: '/usr/bin:/bin' }, stdio }).exited;
  pipe.release();
  await ended;
  return Buffer.concat(chunks).toString();
}

describe.each(kinds)('%s', (_name, pipes) => {
  test('carry what is written to /dev/stderr, more than fits at once, and what comes after the exit', async () => {
    expect(await outputOf(pipes, 'echo a; echo b > /dev/stderr; (sleep 0.05; echo c) &')).toBe('a\nb\nc\n');
    expect(await outputOf(pipes, 'head -c 1000000 /dev/zero')).toHaveLength(1_000_000);
  });

  test('keep apart the output of many commands at once', async () => {
    const numbers = Array.from({ length: 30 }, (_, index) => `${index}\n`);
    expect(await Promise.all(numbers.map((number) => outputOf(pipes, `echo ${number}`)))).toEqual(numbers);
  });

  test('outlast a cleaner of the temporary directory', async () => {
    for (const name of readdirSync(dir)) rmSync(join(dir, name));
    expect(await outputOf(pipes, 'echo again')).toBe('again\n');
  });
});
