import { expect } from 'vitest';
import { startCollector } from '../support/collector.ts';
import { test } from '../support/sandbox.ts';
import { land, review, shop, write } from './shop.ts';

const counting =
  'n=$(wc -l < <root>/turns); echo x >> <root>/turns; echo "turn $n" >> app.txt; touch "file-$n"; echo "said $n"';

test('a push-back can go back to a round, and a fork goes on from one beside it', async ({ box }) => {
  const { flow, start, approve, round, sh, view } = shop(box, counting);
  box.write('turns', '');
  const answering = write.replace('with:', 'output: SAID, with:');
  flow([answering, review, '{ id: tell, run: "echo $SAID > <root>/$DAG_RUN_ID" }', land()]);
  await start();
  await box.succeeds(box.decision('push-back', 'review', '--input', 'feedback=Go on'));
  await round(2);
  expect((await box.fails(box.decision('push-back', 'review', '--from-round', '3'))).stderr).toContain('no round 3');
  await box.succeeds(box.decision('push-back', 'review', '--from-round', '1'));
  await round(3);
  expect(sh('git show reprise/flow/r:app.txt; git ls-tree --name-only reprise/flow/r')).toBe(
    'one\nturn 0\nturn 2\napp.txt\nfile-0\nfile-2\nother.txt',
  );
  expect(box.read('prompts')).toContain('put back as they were in round 1');

  const collector = await startCollector();
  await box.succeeds(['fork', 'flow:r', '--round', '2', '--run-id', 'f'], { env: collector.env });
  expect((await box.fails(['fork', 'flow:r', '--round', '2', '--run-id', 'f'])).stderr).toContain('already exists');
  await box.succeeds(['stop', 'flow:r']);
  await box.succeeds(['cleanup', '--yes', '--retention-days', '0', 'flow']);
  expect(await view('f')).toMatchObject({ status: 'waiting', workspace: { forkedFrom: { id: 'r', round: 2 } } });
  expect((await box.run(['review', 'flow:f'])).stdout).toMatch(/Go on.*\+turn 1/s);
  expect((await box.succeeds(['logs', 'flow:f', '--step', 'write'])).stdout).toContain('said 1');

  await approve(2, 'f');
  await box.reaches('succeeded', 'flow', 'f');
  expect(sh('cat app.txt; git ls-files')).toBe('one\nturn 0\nturn 1\napp.txt\nfile-0\nfile-1\nother.txt');
  expect([box.read('f'), box.lines('turns').length]).toEqual(['said 1\n', 3]);
  await collector.ended();
  expect(collector.named('Round: review')).toMatchObject([{ attributes: { 'reprise.outcome': 'completed' } }]);
});

test("open makes the directory again, and runs nothing of the agent's", async ({ box }) => {
  const agent = `echo 'echo work >> <root>/setups' > setup.sh; git config core.fsmonitor 'touch <root>/ran'`;
  const { flow, start, round, checkouts } = shop(box, agent, { 'setup.sh': `echo base >> ${box.path('setups')}` });
  flow(undefined, 'setup: sh setup.sh');
  await start();
  const open = async () => (await box.succeeds(['open', 'flow:r'])).stdout.trim();
  expect(box.sh(`git -C ${await open()} status --porcelain`)).toBe('M setup.sh');
  box.remove(checkouts()[0]);
  const path = await open();
  expect(box.sh(`git -C ${path} status --porcelain`)).toBe('M setup.sh');
  expect([box.exists('ran'), box.lines('setups')]).toEqual([false, ['base', 'base']]);

  box.sh(`echo hand > ${path}/hand.txt`);
  expect((await box.fails(box.decision('push-back', 'review', '--from-round', '1'))).stderr).toContain('hand.txt');
  await round(2);
  expect(box.lines('setups')).toEqual(['base', 'base', 'work']);
});
