import { expect } from 'vitest';
import { runDetails, runHistory } from '../../src/api/schemas/runs.ts';
import { startModelServer } from '../support/model-server.ts';
import { eventually, test } from '../support/sandbox.ts';
import { Client, serving, startServer } from '../support/server.ts';

const R = '/dag-runs/flow/r';
const UNTIL_GO = 'echo started >> <root>/starts; until [ -e <root>/go ]; do sleep 0.05; done';
const HELD = `steps: [{id: hold, run: "${UNTIL_GO}"}]`;
const ids = ({ dagRuns }) => dagRuns.map(({ dagRunId }) => dagRunId);

test('a run is started, read, listed, run anew and deleted', async ({ box }) => {
  const spec = `
params: [{name: who, type: string, required: true}]
steps: [{id: greet, run: 'echo "hi \${params.who}"', output: FULL_GREETING}]
handler_on: {exit: {run: echo bye}}
`;
  const { api } = await serving(box, spec);
  for (const body of [
    {},
    { params: { who: 'x' } },
    { params: 'who=x', labels: ['a b'] },
    { params: 'who=x', dagRunId: '../x' },
  ]) {
    expect((await api.send('POST', '/dags/flow/start', body)).status, JSON.stringify(body)).toBe(400);
  }
  const run = runDetails.parse(await api.run('succeeded', { params: '{"who":"$(id)"}', labels: ['Ticket=7'] }));
  expect(run).toMatchObject({ status: 4, labels: ['ticket=7'], nodes: [{ doneCount: 1 }], onExit: { status: 4 } });
  expect((await api.get('/dag-runs/flow/latest/outputs')).outputs).toEqual({ fullGreeting: 'hi $(id)' });
  expect((await api.get(`${R}/steps/onExit/log`)).content).toBe('bye');
  expect((await api.get(`${R}/spec`)).spec).toBe(spec);
  expect((await api.send('POST', '/dags/flow/start', { dagRunId: 'r' })).body.code).toBe('already_exists');
  expect((await api.send('POST', `${R}/stop`)).body.code).toBe('not_running');

  expect(await api.post(`${R}/reschedule`, { dagRunId: 'again' })).toEqual({ dagRunId: 'again', queued: false });
  expect((await api.until('succeeded', '/dag-runs/flow/again')).params).toBe(run.params);
  await api.post('/dag-runs', { spec: 'steps: [{run: "false"}]', name: 'text', dagRunId: 't' });
  expect((await api.until('failed', '/dag-runs/text/t')).sourceFileName).toBeUndefined();

  const page = await api.get('/dag-runs?limit=2&fromDate=0');
  expect(ids(page)).toEqual(['t', 'again']);
  expect(await api.get(`/dag-runs?limit=2&fromDate=0&cursor=${page.nextCursor}`)).toEqual({
    dagRuns: [expect.objectContaining({ dagRunId: 'r' })],
    prevCursor: expect.any(String),
  });
  expect(ids(await api.get('/dag-runs?fromDate=0&status=2&status=3'))).toEqual(['t']);
  expect(ids(await api.get('/dag-runs?fromDate=0&labels=ticket&name=flo'))).toEqual(['again', 'r']);
  expect(ids(await api.get('/dag-runs/flow?toDate=1'))).toEqual([]);
  expect(runHistory.parse(await api.get('/dags/flow/dag-runs')).gridData).toEqual([{ name: 'greet', history: [4, 4] }]);

  expect((await api.send('DELETE', R)).status).toBe(204);
  expect((await api.send('GET', R)).body).toEqual({
    code: 'not_found',
    message: 'dag-run ID r not found for DAG flow',
  });
});

test('of yesterday, a plain list shows what still waits', async ({ box }) => {
  const earlier = box.write('earlier.cjs', 'const now = Date.now; Date.now = () => now() - 2 * 86400000;');
  const env = { NODE_OPTIONS: `--require ${earlier}` };
  box.workflow('steps: [{action: noop}]', 'over');
  await box.succeeds(['start', '--run-id', 'over', 'over'], { env });
  await box.start('steps: [{id: ask, action: human.task, with: {prompt: Well?}}]', [], { env });
  const { api } = await serving(box);
  for (const query of ['', '?status=7']) expect(ids(await api.get(`/dag-runs${query}`))).toEqual(['r']);
  expect(ids(await api.get('/dag-runs?fromDate=0'))).toEqual(['r', 'over']);

  await api.post('/dags/over/start-sync', { dagRunId: 'new', timeout: 60 });
  await api.post(`${R}/human-tasks/ask/complete`);
  await api.until('succeeded');
  expect((await api.get('/cockpit?limit=2')).done).toMatchObject({
    runs: [{ dagRunId: 'r' }, { dagRunId: 'new' }],
    hasMore: true,
  });
});

test('singleton, queues, stop and retry', async ({ box }) => {
  const { api } = await serving(box, HELD);
  const rivals = await Promise.all([1, 2].map(() => api.send('POST', '/dags/flow/start', { singleton: true })));
  expect(rivals.map(({ status }) => status).sort()).toEqual([200, 409]);
  const run = `/dag-runs/flow/${rivals.find(({ status }) => status === 200).body.dagRunId}`;
  expect((await api.send('POST', `${run}/retry`, {})).body.message).toContain('is active and cannot be retried');
  expect((await api.send('DELETE', run)).status).toBe(409);

  await api.post('/dags/flow/enqueue', { dagRunId: 'q' });
  expect((await api.get('/queues')).queues).toMatchObject([
    { name: 'flow', type: 'dag-based', runningCount: 1, queuedCount: 1 },
  ]);
  expect(await api.get('/metrics')).toContain('dagu_dag_runs_queued_by_dag{dag="flow"} 1\n');
  expect((await api.get('/cockpit')).queued.runs[0].conditions[0].reason).toBe('QueueConcurrencyLimitReached');
  await api.get('/dag-runs/flow/q/dequeue');
  const late = await api.send('POST', '/dags/flow/start-sync', { dagRunId: 'r', timeout: 1 });
  expect(late).toMatchObject({ status: 408, body: { code: 'timeout', dagRunId: 'r' } });

  expect(await api.post('/dags/flow/stop-all')).toEqual({ errors: [] });
  await api.until('aborted');
  box.write('go', '');
  for (const body of [{ dagRunId: 'other' }, { dagRunId: 'r', includeDownstream: true }]) {
    expect((await api.send('POST', `${R}/retry`, body)).status).toBe(400);
  }
  const before = await api.get(R);
  const plan = await api.post(`${R}/retry-plan`, {});
  expect(plan).toMatchObject({ status: 'succeeded', steps: [{ previousStatus: 'aborted' }] });
  expect(await api.get(R)).toEqual(before);
  await api.post(`${R}/retry`, { dagRunId: 'r' });
  await api.until('succeeded');
});

test('singleton holds across two servers', async ({ box }) => {
  // The slow param keeps every request between its arrival and its commit at the same time.
  const { api } = await serving(box, `params: [{name: slow, eval: "$(sleep 1)"}]\n${HELD}`);
  const other = new Client((await startServer(box)).url, api.headers);
  for (const [verb, fields, state] of [
    ['enqueue', { dagName: 'queued' }, 'queued is already in queue'],
    ['start', {}, 'flow is already running'],
  ]) {
    const send = (client) => client.send('POST', `/dags/flow/${verb}`, { ...fields, singleton: true });
    expect((await Promise.all([api, other].map(send))).toSorted((a, b) => a.status - b.status)).toMatchObject([
      { status: 200 },
      { status: 409, body: { code: 'already_exists', message: `DAG ${state} (singleton mode)` } },
    ]);
  }
});

test('no run can take the id that stands for the newest', async ({ box }) => {
  const { api } = await serving(box, HELD);
  const answer = await api.send('POST', '/dags/flow/start', { dagRunId: 'latest' });
  expect(answer).toMatchObject({ status: 400, body: { message: expect.stringContaining('the newest run') } });
});

test('start-all serves its queue', async ({ box }) => {
  const { api } = await serving(box, 'steps: [{run: "true"}]', { command: 'start-all' });
  await api.post('/dags/flow/enqueue', { dagRunId: 'r' });
  await api.until('succeeded');
  expect((await api.get('/cockpit')).schedulerRunning).toBe(true);
});

test('SIGTERM leaves a step running, and the next server adopts it', async ({ box }) => {
  const { server, api } = await serving(box, HELD);
  const other = (await startServer(box)).url;
  const watcher = new Client(other, api.headers);
  await api.run('running');
  await api.listen('/events');
  await eventually('the step to start', () => box.exists('starts'));
  server.child.kill('SIGTERM');
  expect((await server.ended).code).toBe(0);
  const { nodes } = await watcher.until((run) => run.interrupted);
  expect(nodes[0]).toMatchObject({ statusLabel: 'running', interrupted: true });

  await startServer(box);
  box.write('go', '');
  expect((await watcher.until('succeeded')).nodes[0].interrupted).toBe(false);
  expect(box.lines('starts')).toEqual(['started']);
});

test('details show loop items, attempts with their own logs, and a limit that was reached', async ({ box }) => {
  const { api } = await serving(
    box,
    `
steps:
  - id: each
    foreach: {items: [x, y], steps: [{id: say, run: 'echo "\${foreach.item}"'}]}
  - id: fix
    run: echo . >> <root>/tries; echo "try $(grep -c . <root>/tries)"
    repeat_policy: {repeat: until, condition: "false", limit: 3}
`,
  );
  const { nodes, loopNodes, shortfall } = runDetails.parse(await api.run('partially_succeeded'));
  expect(shortfall).toBe('step "fix": limit reached, check not passed');
  expect(nodes[0].loopItems.map(({ nodeIds }) => nodeIds)).toEqual([['each[0]/say'], ['each[1]/say']]);
  expect((await api.get(`${R}/steps/${encodeURIComponent(loopNodes[1].nodeId)}/log`)).content).toBe('y');
  expect(nodes[1]).toMatchObject({ limitReached: true, doneCount: 3, step: { repeatPolicy: { repeat: 'until' } } });
  for (const { number } of nodes[1].attempts) {
    expect((await api.get(`${R}/steps/fix/log?attempt=${number}`)).content).toBe(`try ${number}`);
  }
  expect(await api.get(`${R}/steps/fix/log/download`)).toBe('try 1\ntry 2\ntry 3\n');
  expect((await api.send('GET', `${R}/steps/fix/log?attempt=4`)).status).toBe(404);
});

test('an agent DAG shows its goals, timeline and conversation', async ({ box }) => {
  const model = await startModelServer([
    { calls: [{ name: 'build' }] },
    { calls: [{ name: 'set_task_status', args: { task: 'built', status: 'completed', reason: 'it ran' } }] },
  ]);
  const { api } = await serving(
    box,
    `
type: agent
llm: {provider: local, model: small, base_url: "${model.url}"}
tasks: [{name: built, description: It is built.}]
steps: [{name: build, run: echo done}]
`,
  );
  const run = runDetails.parse(await api.run('succeeded').finally(model.close));
  expect(run.agentTasks).toEqual([
    { name: 'built', description: 'It is built.', status: 'completed', reason: 'it ran' },
  ]);
  expect(run.agentEvents).toMatchObject([
    { turn: 1, kind: 'action', name: 'build', status: 'succeeded', attempt: 1 },
    { turn: 2, kind: 'task_status', name: 'built' },
  ]);
  const { messages } = await api.get(`${R}/steps/__agent__/messages`);
  expect(messages.find(({ role }) => role === 'assistant')).toMatchObject({
    toolCalls: [{ name: 'build' }],
    metadata: { model: 'small', promptTokens: 100 },
  });
});

test("events tell of another process's run, and replay its journal with secrets masked", async ({ box }) => {
  const { api } = await serving(box);
  const all = await api.listen('/events');
  await eventually('the stream to be ready', () => all.events[0]?.event === 'ready');
  await box.start(
    `
secrets: [{name: TOKEN, provider: env, key: MY_TOKEN}]
steps:
  - {id: leak, run: 'echo "is $TOKEN"', output: OUT}
  - {id: ask, depends: leak, action: human.task, with: {prompt: Well?}}
`,
    [],
    { env: { MY_TOKEN: 'hunter2-hunter2' } },
  );
  const run = await api.until('waiting');
  await eventually('news of the run', () => all.events.at(-1).data.seq === run.seq);
  expect(all.events.at(-1)).toMatchObject({
    event: 'run',
    data: { name: 'flow', dagRunId: 'r', statusLabel: 'waiting' },
  });

  const own = await api.listen(`${R}/events`, { 'Last-Event-ID': '2' });
  await api.post(`${R}/stop`);
  await eventually('the end of the run', () => own.events.at(-1)?.data.statusLabel === 'aborted');
  const sequence = own.events.filter(({ event }) => event === 'journal').map(({ id }) => Number(id));
  expect(sequence).toEqual(Array.from({ length: own.events.at(-1).data.seq - 2 }, (_, index) => index + 3));
  for (const shown of [own.events, run]) {
    expect(JSON.stringify(shown)).toContain('is ***');
    expect(JSON.stringify(shown)).not.toContain('hunter2');
  }

  await api.ok('DELETE', R);
  await own.ended;
  await eventually('news of the deletion', () => all.events.at(-1).data.statusLabel === undefined);
});

test("a retry keeps the handlers' earlier attempts, apart from the handlers that it calls", async ({ box }) => {
  const { api } = await serving(
    box,
    `
steps: [{id: work, run: test -e <root>/fixed}]
handler_on: {failure: {run: echo alarm; false}, exit: {run: echo ended $DAG_RUN_STATUS}}
`,
  );
  await box.fails(['start', '--run-id', 'r', 'flow']);
  box.write('fixed', '');
  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  const run = runDetails.parse(await api.until('succeeded'));
  expect(run.onFailure).toBeUndefined();
  expect(run.earlierHandlers).toMatchObject([{ nodeId: 'onFailure', statusLabel: 'failed' }]);
  const log = async (path) => (await api.get(`${R}/steps/${path}`)).content;
  expect(await log('onExit/log?attempt=1')).toBe('ended failed');
  expect(await log('onExit/log')).toBe('ended succeeded');
  expect(await log('onFailure/log')).toBe('alarm');
  expect((await box.succeeds(['logs', '--run-id', 'r', 'flow'])).stdout).toMatch(
    /alarm.*ended failed.*ended succeeded/s,
  );
});
