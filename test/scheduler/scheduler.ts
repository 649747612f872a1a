import { join } from 'node:path';
import { openSqliteStore } from '../../src/store/sqlite.ts';
import { MINUTE, minuteOf } from '../../src/workflow/schedule/wall-clock.ts';
import { eventually } from '../support/sandbox.ts';

let lastRead = Promise.resolve();

/** Reads the sandbox's store, which is much cheaper to poll than a command. Two connections in one thread could deadlock. */
export function inStore(box, read) {
  const result = lastRead.then(async () => {
    const store = await openSqliteStore(join(box.home, 'reprise/data'));
    return read(store).finally(() => store.close());
  });
  lastRead = result.catch(() => {});
  return result;
}

export const runs = (box, filter = {}) => inStore(box, (store) => store.listRuns(filter));

export function reaches(box, status, name = 'flow', id = 'r') {
  return eventually(`${name}:${id} to be ${status}`, async () => {
    const row = await inStore(box, (store) => store.findRun(name, id));
    return row?.status === status && row;
  });
}

export async function facts(box, name = 'flow', id = 'r') {
  const texts = await inStore(box, async (store) => store.events((await store.findRun(name, id)).key, 0));
  return texts.map((text) => JSON.parse(text).type);
}

export async function startScheduler(box, env = {}) {
  const scheduler = box.spawn(['scheduler'], { env: { REPRISE_SCHEDULER_PORT: '0', ...env } });
  await eventually('the scheduler to be up', async () => {
    if (scheduler.child.exitCode !== null) throw new Error(`the scheduler exited: ${scheduler.output.stderr}`);
    const up = await inStore(box, (store) => store.schedulers());
    return up.some((id) => id.startsWith(`${scheduler.child.pid}_`));
  });
  return scheduler;
}

/** A scheduler that is not the store's first takes the slot of the present minute, so a test need not wait for the next. */
export function asIfServedBefore(box) {
  return inStore(box, (store) => store.schedules.setWatchedThrough(minuteOf(Date.now()) - MINUTE));
}

/** A shell command that waits for the test to write this file. */
export const untilFile = (name) => `until [ -e <root>/${name} ]; do sleep 0.05; done`;
