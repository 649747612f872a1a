import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { openSqliteStore } from '../../src/store/sqlite.ts';
import { eventually } from './sandbox.ts';

const plain = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Receives OTLP as JSON, on loopback. Set `status` to refuse it, or to 0 to leave it unanswered. */
export async function startCollector() {
  const collector = {
    status: 200,
    requests: [],
    spans: [],
    env: {},
    /** Waits for the span of a run's end, which is sent last. */
    ended: (name = 'flow') => eventually('the last span', () => collector.named(`DAG: ${name}`)[0]),
    named: (name) => collector.spans.filter((span) => span.name === name),
    /** The names of a span's ancestors, nearest first. */
    above(span) {
      const parent = collector.spans.find(({ spanId }) => spanId === span.parentSpanId);
      return parent ? [parent.name, ...collector.above(parent)] : [];
    },
  };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    collector.requests.push({ headers: request.headers, body });
    if (collector.status === 200)
      for (const { resource, scopeSpans } of JSON.parse(body).resourceSpans)
        for (const span of scopeSpans.flatMap(({ spans }) => spans))
          collector.spans.push({ ...span, attributes: plain(span.attributes), resource: plain(resource.attributes) });
    if (collector.status) response.writeHead(collector.status, { 'content-type': 'application/json' }).end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  collector.env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
  };
  return collector;
}

/** For a command in a network of its own: has it trace its runs, with nobody to receive them. */
export const UNREACHABLE_COLLECTOR = {
  OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:9',
  OTEL_EXPORTER_OTLP_TIMEOUT: '100',
};

/** The tool calls that traced run `r` of `flow` has recorded for its spans. */
export async function tracedTools(box) {
  const data = box.path('home/reprise/data');
  const store = await openSqliteStore(data, { data, logs: data, artifacts: data });
  const events = await store.events((await store.findRun('flow', 'r')).key, 0).finally(() => store.close());
  const tools = events.flatMap((text) => JSON.parse(text).timing?.tools ?? []);
  return tools.map(({ name, start, end, hasFailed = false }) => ({ name, hasEnded: end >= start, hasFailed }));
}
