import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { systemClock } from '../clock.ts';
import { writeLease } from '../lease.ts';
import { KeptLaunch } from './kept-launch.ts';
import { openSystem } from './system.ts';

test("an order that has outlived its sender's lease leaves no trace, though another engine has renewed the file", async ({
  onTestFinished,
}) => {
  const dir = mkdtempSync(join(tmpdir(), 'reprise-lapsed-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const [leaseFile, log] = [join(dir, 'lease'), { log: join(dir, 'log'), copies: [] }];
  writeLease(leaseFile, systemClock.steady() + 60_000);
  const commands = [{ program: '/bin/sh', args: ['-c', ': > ran'] }];
  const order = { commands, cwd: dir, env: {}, key: 'k', mark: dir, secrets: [], stdout: log, stderr: log };
  const launch = (startBy) =>
    new KeptLaunch(
      { ...order, spoolStem: join(dir, 'spool'), keepersDir: dir, leaseFile, startBy },
      { id: 'keeper', privateDir: dir, ...openSystem(dir) },
    ).run();

  expect(await launch(systemClock.steady())).toMatchObject({ ending: 'interrupted' });
  expect(readdirSync(dir)).toEqual(['lease']);
  expect(await launch(systemClock.steady() + 60_000)).toMatchObject({ ending: 'exited', exitCode: 0 });
  expect(existsSync(join(dir, 'ran'))).toBe(true);
});
