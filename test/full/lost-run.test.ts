import { afterAll, expect } from 'vitest';
import { testOn } from '../support/machines.ts';
import { Postgres } from '../support/postgres.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());
const test = testOn(postgres);

test('start and retry fail when their lease ends under the run', async ({ machines }) => {
  const { desk, store } = machines;
  desk.workflow(`steps:
  - retry_policy: {limit: 2, interval_sec: 0}
    run: test -e <root>/go || { say $(cat <root>/command); exec sleep 600; }`);
  for (const command of ['start', 'retry']) {
    desk.write('command', command);
    const { ended } = desk.spawn([command, '--quiet', '--run-id', 'r', 'flow']);
    await machines.hears(`desk ${command}`);
    await store.processes.leases.end((await store.findRun('flow', 'r')).owner);
    const { code, stderr } = await ended;
    expect(code).toBe(1);
    expect(stderr).toMatch(/lost run flow:r before it had finished.*reprise retry --run-id r flow/);
  }
  desk.write('go', '');
  await desk.succeeds(['retry', '--run-id', 'r', 'flow']);
  await machines.reaches('succeeded');
});
