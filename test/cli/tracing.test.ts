import { expect } from 'vitest';
import { startCollector } from '../support/collector.ts';
import { eventually, isRunning, test } from '../support/sandbox.ts';

const CALLER = { trace: 'a'.repeat(32), span: 'b'.repeat(16) };
const claudeEvents = [
  { type: 'system', subtype: 'init' },
  {
    type: 'assistant',
    message: { content: [{ type: 'tool_use', id: 't', name: 'Bash', input: { command: 'ls private' } }] },
  },
  {
    type: 'user',
    message: { content: [{ type: 'tool_result', tool_use_id: 't', is_error: true, content: 'private' }] },
  },
  { type: 'result', result: 'private', usage: { input_tokens: 7, output_tokens: 3 }, total_cost_usd: 0.25 },
].map((event) => JSON.stringify({ ...event, session_id: 's' }));

test('a run is one trace across a crash, a child and a wait, with nothing private in it', async ({ box }) => {
  const collector = await startCollector();
  box.program('claude', `echo "$TRACEPARENT" > <root>/agent; cat <<'END'\n${claudeEvents.join('\n')}\nEND`);
  box.write('token', 'private-token');
  box.workflow(`
type: chain
secrets: [{ name: TOKEN, provider: file, key: <root>/token }]
otel:
  enabled: true
  headers: { authorization: "Bearer \${TOKEN}, =%" }
  resource: { service.name: "ci-\${DAG_NAME}" }
steps:
  - id: first
    run: echo "$TRACEPARENT $TRACESTATE" > <root>/first
  - id: slow
    run: touch <root>/started; until [ -e <root>/go ]; do sleep 0.1; done
  - { id: call, action: dag.run, with: { dag: inner } }
  - { id: review, action: human.task, with: { prompt: private } }
  - { id: last, run: "echo $TOKEN >&2; exit 3" }
---
name: inner
steps: [{ id: agent, action: harness.run, with: { provider: claude, prompt: private } }]`);
  const env = { ...collector.env, TRACEPARENT: `00-${CALLER.trace}-${CALLER.span}-01`, TRACESTATE: 'a=b' };
  const { child } = box.spawn(['start', '-r', 'r', 'flow'], { env });
  await eventually('a span while the run goes on', () => box.exists('started') && collector.named('Step: first')[0]);
  child.kill('SIGKILL');
  box.write('go', '');
  // These shells have no `OTEL_*` variables.
  await box.run(['retry', '-r', 'r', 'flow']);
  await box.reaches('waiting');
  await box.settles();
  await box.run(box.decision('complete', 'review'));
  const root = await collector.ended();
  await box.settles();

  const { spans, requests } = collector;
  expect(new Set(spans.map(({ traceId }) => traceId))).toEqual(new Set([CALLER.trace]));
  expect(new Set(spans.map(({ spanId }) => spanId)).size).toBe(spans.length);
  expect(root).toMatchObject({
    parentSpanId: CALLER.span,
    status: { code: 2 },
    attributes: { 'dag.run_id': 'r', 'dag.status': 'failed' },
    resource: { 'service.name': 'ci-flow' },
  });
  expect(spans.filter((span) => collector.above(span).at(-1) !== 'DAG: flow')).toEqual([root]);
  expect(collector.above(collector.named('execute_tool Bash')[0]).join(' < ')).toBe(
    'invoke_agent claude < Attempt: agent < Step: agent < DAG: inner < Attempt: call < Step: call < DAG: flow',
  );
  const attributesOf = (name) => collector.named(name).map(({ attributes }) => attributes);
  expect(attributesOf('invoke_agent claude')).toMatchObject([
    { 'gen_ai.usage.input_tokens': 7, 'reprise.cost.usd': 0.25 },
  ]);
  expect(attributesOf('execute_tool Bash')).toMatchObject([{ 'error.type': 'failed' }]);
  expect(attributesOf('Attempt: slow')).toMatchObject([{ 'reprise.outcome': 'succeeded' }]);
  expect(attributesOf('Round: review')).toMatchObject([{ 'reprise.outcome': 'completed' }]);
  expect(attributesOf('Step: last')).toMatchObject([{ 'step.status': 'failed', 'step.exit_code': 3 }]);
  const given = (step) => `00-${CALLER.trace}-${collector.named(`Attempt: ${step}`)[0].spanId}-01`;
  expect([box.read('first'), box.read('agent')]).toEqual([`${given('first')} a=b\n`, `${given('agent')}\n`]);
  expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set(['Bearer private-token, =%']));
  expect(requests.map(({ body }) => body).join()).not.toContain('private');
  expect(box.storedWith('private-token')).toEqual([]);
});

test('a command does not wait for the collector, and what that refused is sent when the run goes on', async ({
  box,
}) => {
  const collector = Object.assign(await startCollector(), { status: 0 });
  const env = { ...collector.env, OTEL_EXPORTER_OTLP_TIMEOUT: '600000', OTEL_EXPORTER_OTLP_HEADERS: 'key=private' };
  box.workflow('steps: [{ id: quick, run: "true" }]', 'other');
  await box.succeeds(['start', 'other'], { env });
  await eventually('the request that gets no answer', () => collector.requests.length > 0);

  collector.status = 401;
  await box.start('type: chain\nsteps: [{id: a, run: "true"}, {id: b, action: human.task, with: {prompt: Go?}}]', [], {
    env,
  });
  await eventually('the notice', () => box.storedWith('spans could not be exported: Unauthorized').length > 0);
  expect(box.storedWith('private')).toEqual([]);
  collector.status = 200;
  await box.succeeds(box.decision('complete', 'b'), { env });
  expect([(await collector.ended()).resource['service.name'], collector.named('Step: a').length]).toEqual([
    'reprise',
    1,
  ]);
});

test('a run whose exporter is killed still has all of its spans sent', async ({ box }) => {
  const collector = await startCollector();
  const flow = 'steps: [{ id: slow, run: "touch <root>/started; until [ -e <root>/go ]; do sleep 0.1; done" }]';
  const ended = box.start(flow, [], { env: collector.env });
  const exporter = () => box.processes().find(({ command }) => command.includes(' export-traces '));
  const { pid } = await eventually('the exporter', () => box.exists('started') && exporter());
  process.kill(pid, 'SIGKILL');
  await eventually('its end', () => !isRunning(pid));
  box.write('go', '');
  await ended;
  await box.settles();
  expect(collector.spans.map(({ name }) => name)).toEqual(['Attempt: slow', 'Step: slow', 'DAG: flow']);
});

test('a run that is not sampled, has opted out or has no usable collector succeeds and sends nothing', async ({
  box,
}) => {
  const collector = await startCollector();
  const run = async (otel, env) => {
    box.workflow(`${otel}\nsteps: [{ run: 'printenv TRACEPARENT > <root>/given || true' }]`);
    const { stderr } = await box.succeeds(['start', 'flow'], { env: { ...collector.env, ...env } });
    return box.read('given') + stderr;
  };
  expect(await run('', { OTEL_TRACES_SAMPLER: 'always_off' })).toMatch(/^00-\w{32}-\w{16}-00\n/);
  expect(await run('', { TRACEPARENT: `00-${CALLER.trace}-${CALLER.span}-00` })).toMatch(/^00-a{32}-\w{16}-00\n/);
  expect(await run('otel: { enabled: false }')).not.toMatch(/^00-/);
  expect(await run('otel: { enabled: true, endpoint: "${NOWHERE}" }')).toMatch(/spans are not exported: .*NOWHERE/);
  await box.settles();
  expect(collector.requests).toEqual([]);
});
