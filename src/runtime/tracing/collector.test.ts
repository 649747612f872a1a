import { expect, test } from 'vitest';
import { collectorVariables, isTurnedOff, otlpSetting, protocolOf } from './collector.ts';

const variables = (object) => new Map(Object.entries(object));

test.each([
  [{ endpoint: 'otel:4317' }, 'https://otel:4317', 'grpc'],
  [{ endpoint: 'otel:4317', insecure: true }, 'http://otel:4317', 'grpc'],
  [{ endpoint: 'https://otel/v1/traces', insecure: true }, 'https://otel/v1/traces', 'http/protobuf'],
  [{ endpoint: 'http://otel:4318/' }, 'http://otel:4318/v1/traces', 'http/protobuf'],
])('%j is %s', (otel, endpoint, protocol) => {
  const collector = collectorVariables(new Map(), otel);
  expect([otlpSetting(collector, 'ENDPOINT'), protocolOf(collector)]).toEqual([endpoint, protocol]);
});

test("the environment's credentials never go to a collector that a workflow names", () => {
  const environment = variables({
    OTEL_EXPORTER_OTLP_ENDPOINT: 'https://team',
    OTEL_EXPORTER_OTLP_HEADERS: 'key=private',
    OTEL_EXPORTER_OTLP_TRACES_CLIENT_KEY: '/private',
  });
  expect(collectorVariables(environment, {})).toEqual(environment);
  expect([...collectorVariables(environment, { endpoint: 'other:1' }).values()].join()).not.toMatch(/private|team/);
});

test.each([
  [{}, 'neither otel.endpoint'],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'otel:4318' }, 'not an http'],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://otel', OTEL_EXPORTER_OTLP_PROTOCOL: 'udp' }, 'must be one of'],
])('%j names no collector', (environment, message) => {
  expect(() => collectorVariables(variables(environment), {})).toThrow(message);
});

test('the standard switches turn tracing off', () => {
  const cases = [
    {},
    { OTEL_TRACES_EXPORTER: 'console,otlp' },
    { OTEL_TRACES_EXPORTER: 'none' },
    { OTEL_SDK_DISABLED: 'TRUE' },
  ];
  expect(cases.map((each) => isTurnedOff(variables(each)))).toEqual([false, false, true, true]);
});
