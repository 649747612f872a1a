import { type Attributes, createTraceState, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { ExportResultCode } from '@opentelemetry/core';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import {
  AlwaysOnSampler,
  BasicTracerProvider,
  type ReadableSpan,
  type SpanExporter,
} from '@opentelemetry/sdk-trace-base';
import manifest from '../../../package.json' with { type: 'json' };
import type { Span } from '../../run/trace/span.ts';
import type { TracedRun } from '../../runtime/context/engine.ts';
import { protocolOf } from '../../runtime/tracing/collector.ts';
import type { Variables } from '../../values/scope.ts';

const packages = {
  grpc: (): Promise<ExporterPackage> => import('@opentelemetry/exporter-trace-otlp-grpc'),
  'http/json': (): Promise<ExporterPackage> => import('@opentelemetry/exporter-trace-otlp-http'),
  'http/protobuf': (): Promise<ExporterPackage> => import('@opentelemetry/exporter-trace-otlp-proto'),
};

interface ExporterPackage {
  readonly OTLPTraceExporter: new () => SpanExporter;
}

/** Sends spans through the OpenTelemetry SDK, which takes the collector from this process's `OTEL_*` variables. */
export class OtlpClient {
  private exporter?: Promise<SpanExporter>;

  constructor(private readonly variables: Variables) {}

  /** Resolves when the collector has accepted the spans. */
  async send(run: TracedRun, spans: readonly Span[], tracestate?: string): Promise<void> {
    this.exporter ??= packages[protocolOf(this.variables)]().then(({ OTLPTraceExporter }) => new OTLPTraceExporter());
    const exporter = await this.exporter;
    await new Promise<void>((resolve, reject) =>
      exporter.export(recorded(run, spans, tracestate), ({ code, error }) =>
        code === ExportResultCode.SUCCESS ? resolve() : reject(error),
      ),
    );
  }
}

/** Replays the spans on a tracer, with their own ids and times. */
function recorded({ traceId, resource }: TracedRun, spans: readonly Span[], tracestate?: string): ReadableSpan[] {
  const finished: ReadableSpan[] = [];
  let spanId = '';
  const tracer = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'reprise' }))
      .merge(detectResources({ detectors: [envDetector] }))
      .merge(resourceFromAttributes(resource as Attributes)),
    // The run was sampled when it was claimed.
    sampler: new AlwaysOnSampler(),
    idGenerator: { generateTraceId: (): string => traceId, generateSpanId: (): string => spanId },
    spanProcessors: [
      {
        onStart(): void {},
        onEnd: (span): void => void finished.push(span),
        async forceFlush(): Promise<void> {},
        async shutdown(): Promise<void> {},
      },
    ],
  }).getTracer('reprise', manifest.version);
  const traceState = tracestate ? createTraceState(tracestate) : undefined;
  for (const { id, parentId = '', name, isClient, start, end, attributes, errorType } of spans) {
    spanId = id;
    const options = { kind: isClient ? SpanKind.CLIENT : SpanKind.INTERNAL, startTime: new Date(start), attributes };
    const parent = trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId: parentId, traceFlags: 1, traceState });
    const span = tracer.startSpan(name, options, parentId ? parent : ROOT_CONTEXT);
    if (errorType) span.setAttribute('error.type', errorType).setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(end));
  }
  return finished;
}
