import { expect } from 'vitest';
import { cockpit } from '../../src/api/schemas/cockpit.ts';
import { runDetails } from '../../src/api/schemas/runs.ts';
import { test } from '../support/sandbox.ts';
import { serving, startServer } from '../support/server.ts';

const R = '/dag-runs/flow/r';
const TASK = `${R}/human-tasks/review`;

const REVIEW = `
steps:
  - id: work
    run: echo "work \${feedback:-fresh}"
  - id: review
    depends: work
    action: human.task
    with:
      prompt: Ready?
      form: {type: object, properties: {score: {type: integer}}, required: [score]}
      push_back:
        rewind_to: work
        form: {type: object, properties: {feedback: {type: string}}, required: [feedback]}
`;

const inRound = (number) => (run) => run.statusLabel === 'waiting' && run.openTasks[0]?.round === number;

test('a task goes back and is completed, with no scheduler, in the name of the key', async ({ box }) => {
  const { server } = await serving(box, REVIEW);
  const api = await server.withKey('ci');
  await api.run('waiting');
  expect(cockpit.parse(await api.get('/cockpit')).review).toMatchObject([
    { run: { name: 'flow', dagRunId: 'r', triggerActor: 'ci' }, task: { step: 'review', prompt: 'Ready?', round: 1 } },
  ]);

  expect(await api.post(`${TASK}/push-back?expectedIteration=0`, { feedback: 'again' })).toEqual({
    ...{ dagName: 'flow', dagRunId: 'r', stepId: 'review', rewindTo: 'work', iteration: 1 },
    ...{ alreadyPushedBack: false, queued: true, resumeRequested: true },
  });
  await api.until(inRound(2));
  expect((await api.get(`${R}/steps/work/log?attempt=1`)).content).toBe('work fresh');
  expect((await api.get(`${R}/steps/work/log`)).content).toBe('work again');

  for (const stale of ['expectedIteration=0', 'expectedRound=1']) {
    const answer = await api.send('POST', `${TASK}/complete?${stale}`, { score: 1 });
    expect(answer).toMatchObject({ status: 409, body: { code: 'conflict' } });
  }
  const completed = await api.post(`${TASK}/complete?expectedIteration=1&expectedRound=2`, { score: 5 });
  expect(completed).toMatchObject({ alreadyCompleted: false, queued: true, remainingWaitingSteps: 0 });
  const { nodes } = runDetails.parse(await api.until('succeeded'));
  expect(nodes[1]).toMatchObject({
    step: { rewindTo: 'work', humanTask: { prompt: 'Ready?', pushBack: { rewindTo: 'work' } } },
    dependsOn: ['work'],
    humanTaskCompletedBy: 'ci',
    approvalIteration: 1,
    pushBackHistory: [{ iteration: 1, by: 'ci', byId: expect.stringMatching(/^key:/), inputs: { feedback: 'again' } }],
    rounds: [{ decision: { kind: 'pushed-back' } }, { decision: { kind: 'completed', input: { score: 5 } } }],
  });
  expect(await api.post(`${TASK}/complete`, { score: 5 })).toMatchObject({ alreadyCompleted: true, queued: false });
  expect((await api.send('POST', `${TASK}/complete`, { score: 4 })).status).toBe(409);
  expect((await api.send('POST', `${R}/human-tasks/resume`)).status).toBe(409);
  expect(await api.get('/cockpit')).toMatchObject({ review: [], done: { runs: [{ dagRunId: 'r' }], hasMore: false } });
});

test('a faulty answer changes nothing, and stopping abandons the task', async ({ box }) => {
  const { api } = await serving(box, REVIEW);
  const { seq } = await api.run('waiting');
  const cases = [
    [`${TASK}/complete`, { score: '5' }, 400],
    [`${TASK}/complete`, '{"score":1,"score":2}', 400],
    [`${TASK}/complete`, '{"score":1} {}', 400],
    [`${TASK}/complete`, '[]', 400],
    [`${TASK}/complete`, '{"score":1,"__proto__":{}}', 400],
    [`${TASK}/complete?expectedRound=one`, { score: 1 }, 400],
    [`${TASK}/push-back`, Buffer.from('{"feedback":"caf\xe9"}', 'latin1'), 400],
    [`${TASK}/push-back`, { feedback: 'x'.repeat(17_000) }, 400],
    [`${R}/human-tasks/nothing/complete`, {}, 404],
    ['/dag-runs/flow/latest/human-tasks/review/complete', { score: 1 }, 404],
    [`${TASK}/complete`, ' '.repeat(16 * 2 ** 20 + 1), 413],
  ];
  for (const [path, body, status] of cases) expect((await api.send('POST', path, body)).status, path).toBe(status);
  expect((await api.get(R)).dagRunDetails.seq).toBe(seq);

  expect((await api.send('POST', `${R}/retry`, { dagRunId: 'r' })).body.message).toContain(
    'is waiting and cannot be retried',
  );
  await api.post(`${R}/stop`);
  await api.until('aborted');
  expect((await api.send('POST', `${TASK}/complete`, { score: 1 })).status).toBe(409);
});

test("a child's gate shows in Review, and is sent back and approved below its root", async ({ box }) => {
  const { api } = await serving(
    box,
    `
steps:
  - {id: call, action: dag.run, with: {dag: child}}
---
name: child
steps:
  - name: ship it
    run: echo built
    approval: {prompt: Ship?, input: [NOTE], required: [NOTE]}
`,
  );
  const root = await api.run('waiting');
  const [item] = (await api.get('/cockpit')).review;
  expect(item).toMatchObject({
    run: { dagRunId: 'r' },
    subDAGName: 'child',
    task: { kind: 'approval', prompt: 'Ship?' },
  });
  expect(root.nodes[0].subRuns).toMatchObject([{ dagRunId: item.subDAGRunId, dagName: 'child' }]);
  expect((await api.get(`${R}/sub-dag-runs`)).subRuns).toMatchObject([
    { statusLabel: 'waiting', parentNodeId: 'call' },
  ]);

  const child = `${R}/sub-dag-runs/${item.subDAGRunId}`;
  const gate = `${child}/steps/ship%20it`;
  expect((await api.get(`${gate}/log`)).content).toBe('built');
  expect((await api.send('POST', `${gate}/approve`, {})).status).toBe(400);
  const sent = await api.post(`${gate}/push-back`, { inputs: { NOTE: 'no' } });
  expect(sent).toMatchObject({ subDAGRunId: item.subDAGRunId, approvalIteration: 1, resumed: true });
  await api.until(inRound(2), child);
  expect((await api.send('POST', `${gate}/approve?expectedRound=1`, { inputs: { NOTE: 'x' } })).status).toBe(409);
  await api.post(`${gate}/approve`, { inputs: { NOTE: 'yes' } });
  await api.until('succeeded');
  expect((await api.get(child)).dagRunDetails).toMatchObject({
    rootDAGRunId: 'r',
    nodes: [{ approvalInputs: { NOTE: 'yes' } }],
  });
  const late = await api.send('POST', `${gate}/approve`, { inputs: { NOTE: 'yes' } });
  expect(late).toMatchObject({
    status: 400,
    body: { message: expect.stringContaining('is not waiting for approval') },
  });
});

test('a rejection ends the run, and keeps its reason', async ({ box }) => {
  const { api } = await serving(box, 'steps: [{id: gate, run: "true", approval: {prompt: Go?}}]');
  await api.run('waiting');
  await api.post(`${R}/steps/gate/reject`, { reason: 'too risky' });
  expect((await api.until('rejected')).nodes[0]).toMatchObject({ status: 8, rejectionReason: 'too risky' });
  expect((await api.get('/cockpit')).failed.runs).toMatchObject([{ dagRunId: 'r' }]);
});

test("a step's own try at deciding is shown as refused", async ({ box }) => {
  const { api } = await serving(
    box,
    `
steps:
  - {id: review, action: human.task, with: {prompt: Ready?}}
  - id: eager
    run: until [ -e <root>/go ]; do sleep 0.05; done; ! reprise human-task complete --run-id r --step review flow
`,
  );
  await api.run((run) => run.openTasks.length > 0);
  box.write('go', '');
  expect((await api.until('waiting')).refusedDecisions).toMatchObject([
    { nodeId: 'review', reason: expect.stringContaining('a step of the same run') },
  ]);
});

test.runIf(process.platform === 'linux').for(['none', 'builtin'])(
  'in mode %s neither an agent nor a step of the run can decide through the server',
  async (mode, { box }) => {
    box.write(
      'decide.mjs',
      `const [url, key] = process.argv.slice(2);
const headers = { Authorization: 'Bearer ' + key, 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' };
const post = (path, body) => fetch(url + path, { method: 'POST', headers, body: JSON.stringify(body) });
console.log((await post('/api/v1${TASK}/complete', {})).status);
const input = { action: 'approve', name: 'flow', dagRunId: 'r', stepName: 'review' };
await post('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'dagu_execute', arguments: input } });`,
    );
    const server = await startServer(box, { env: { REPRISE_AUTH_MODE: mode } });
    const key = (await box.succeeds(['keys', 'create', 'ci'])).stdout.trim();
    const api = server.as(key);
    box.program('eager', `env -i ${process.execPath} <root>/decide.mjs ${server.url} ${key} >> <root>/answers`);
    box.workflow(`
harnesses: {eager: {binary: eager}}
steps:
  - {id: review, action: human.task, with: {prompt: Ready?}}
  - {id: step, run: "until [ -e <root>/go ]; do sleep 0.05; done; eager"}
  - {id: agent, depends: step, action: harness.run, with: {provider: eager, prompt: Finish.}}
`);
    await api.run((run) => run.openTasks.length > 0);
    box.write('go', '');
    const { refusedDecisions } = await api.until((run) => run.statusLabel !== 'running');
    expect(box.lines('answers')).toEqual(['403', '403']);
    expect(refusedDecisions.map(({ reason }) => /from (.*),/.exec(reason)[1])).toEqual([
      ...Array(2).fill('a step of the same run'),
      ...Array(2).fill('a coding agent'),
    ]);
    await api.post(`${TASK}/complete`);
    await api.until('succeeded');
  },
);
