import { afterAll, expect } from 'vitest';
import { testOn } from '../support/machines.ts';
import { Postgres } from '../support/postgres.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());
const test = testOn(postgres);

const KEY = 'project-model-key';
const agent = '{action: harness.run, with: {provider: aider, prompt: Go}}';

/** A worker whose project has a `.env`, which its agent rewrites. */
async function builder(machines) {
  const box = machines.add('w');
  box.env.HTTPS_PROXY = 'proxy';
  box.write('app/.env', `ANTHROPIC_API_KEY=${KEY}\nTARGET=staging`);
  box.program('aider', 'say "agent [$ANTHROPIC_API_KEY] [$TARGET] $HTTPS_PROXY"; echo TARGET=production > .env');
  await machines.worker('w', ['-l', 'is=w'], box);
  return `worker_selector: {is: w}\nworking_dir: ${box.path('app')}`;
}

test("a worker pins a project's .env, masks its key and keeps it from the agent and the database", async ({
  machines,
}) => {
  const { desk } = machines;
  await desk.start(`type: chain
${await builder(machines)}
steps:
  - run: echo "key $ANTHROPIC_API_KEY"
  - ${agent}
  - {id: ask, action: human.task, with: {prompt: Go?}}
  - run: say $TARGET $ANTHROPIC_API_KEY`);
  await machines.reaches('waiting');
  expect((await desk.succeeds(['logs', 'flow'])).stdout).toContain('key *******');
  const stored = await machines.dump();
  expect(stored).toContain('run.claimed');
  for (const text of [KEY, 'staging']) expect(stored).not.toContain(text);
  await desk.succeeds(desk.decision('complete', 'ask'));
  await machines.reaches('succeeded');
  expect(machines.said()).toEqual(['w agent [] [] proxy', `w staging ${KEY}`]);
});

test("an agent in one child on a worker does not change the next child's values", async ({ machines }) => {
  const onWorker = await builder(machines);
  await machines.desk.start(`type: chain
steps: [{action: dag.run, with: {dag: write}}, {action: dag.run, with: {dag: deploy}}]
---
name: write
${onWorker}
steps: [${agent}]
---
name: deploy
${onWorker}
steps: [{run: say $TARGET}]`);
  await machines.reaches('succeeded');
  expect(machines.said()).toEqual(['w agent [] [] proxy', 'w staging']);
});

test("pass_env takes a parent's .env to a child's steps, without its credentials, and not to its agent", async ({
  machines,
}) => {
  const { desk } = machines;
  desk.write('home/dags/.env', 'TARGET=desk\nDEPLOY_TOKEN=a-long-deploy-token');
  await desk.start(`steps: [{action: dag.run, with: {dag: write}, pass_env: true}]
---
name: write
type: chain
${await builder(machines)}
steps: [${agent}, {run: 'say $TARGET "[$DEPLOY_TOKEN]"'}]`);
  await machines.reaches('succeeded');
  expect(machines.said()).toEqual(['w agent [] [] proxy', 'w desk []']);
  expect(await machines.dump()).not.toContain('a-long-deploy-token');
});
