import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { onTerminal } from '../cli/terminal.ts';
import { startCollector } from '../support/collector.ts';
import { condaForgeBin } from '../support/install-once.ts';
import { testOn } from '../support/machines.ts';
import { say } from '../support/model-script.ts';
import { startModelServer } from '../support/model-server.ts';
import { freePort, Postgres } from '../support/postgres.ts';
import { eventually, test } from '../support/sandbox.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());

/** otel-tui is the OpenTelemetry Collector's own receiver, with a screen that lists the traces. */
async function realCollector(box, token) {
  const bin = await condaForgeBin('otel-tui', 'otel-tui=0.7');
  const [grpc, http] = [await freePort(), await freePort()];
  const flags = ['--host', '127.0.0.1', '--grpc', `${grpc}`, '--http', `${http}`, '--disable-internal-metrics'];
  const screen = onTerminal(box, flags, { program: [join(bin, 'otel-tui')], env: { AUTH_TOKEN: token } });
  await eventually('the collector to listen', () => fetch(`http://127.0.0.1:${http}`).catch(() => false));
  return { grpc, http, shows: (text) => eventually(text, () => screen.text.includes(text)) };
}

test('a real collector takes the spans over gRPC and HTTP, and refuses them without its token', async ({ box }) => {
  const collector = await realCollector(box, 'right');
  const start = (name, endpoint, token) => {
    const otel = { enabled: true, endpoint, insecure: true, timeout: '5s', resource: { 'service.name': name } };
    const headers = { authorization: `Bearer ${token}` };
    box.workflow(JSON.stringify({ otel: { ...otel, headers }, steps: [{ run: 'true' }] }), name);
    return box.succeeds(['start', name]);
  };
  await start('QQQQQQ', `127.0.0.1:${collector.grpc}`, 'right');
  await collector.shows('QQQQQQ');
  await start('ZZZZZZ', `127.0.0.1:${collector.http}/v1/traces`, 'right');
  await collector.shows('ZZZZZZ');
  await start('refused', `127.0.0.1:${collector.grpc}`, 'wrong');
  await eventually('the notice', () => box.storedWith('spans could not be exported: 16 UNAUTHENTICATED').length > 0);
});

testOn(postgres)('a run is one trace across machines, of which only one knows the collector', async ({ machines }) => {
  const collector = await startCollector();
  const models = await startModelServer([say('Hello.')]);
  const first = machines.add('a');
  Object.assign(first.env, collector.env);
  await Promise.all([machines.worker('a', ['-l', 'is=a'], first), machines.worker('b', ['-l', 'is=b'])]);
  await machines.desk.start(`worker_selector: {is: a}
steps: [{id: call, action: dag.run, with: {dag: far}, worker_selector: {is: b}}]
---
name: far
steps:
  - {id: tell, run: say $TRACEPARENT}
  - {id: ask, action: chat.completion, with: {provider: local, base_url: "${models.url}", model: tiny, prompt: Hi}}`);
  const root = await collector.ended();
  const chat = await eventually('the span of the model call', () => collector.named('chat tiny')[0]);
  await models.close();
  expect(collector.above(chat)).toEqual([
    'Attempt: ask',
    'Step: ask',
    'DAG: far',
    'Attempt: call',
    'Step: call',
    'DAG: flow',
  ]);
  expect(chat).toMatchObject({ traceId: root.traceId, kind: 3, attributes: { 'gen_ai.usage.output_tokens': 10 } });
  expect([root, ...collector.named('DAG: far')].map(({ attributes }) => attributes['dag.worker_id'])).toEqual([
    'a',
    'b',
  ]);
  expect(machines.said()).toEqual([`b 00-${root.traceId}-${collector.named('Attempt: tell')[0].spanId}-01`]);
});
