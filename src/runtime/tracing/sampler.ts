import { ROOT_CONTEXT, trace } from '@opentelemetry/api';
import { BasicTracerProvider } from '@opentelemetry/sdk-trace-base';
import type { Trace } from '../../run/trace/context.ts';

/** Asks the sampler that `OTEL_TRACES_SAMPLER` names. The SDK offers no other way to it than starting a span. */
export function isSampled(traceId: string, caller: Trace | undefined): boolean {
  const spanId = traceId.slice(-16);
  const idGenerator = { generateTraceId: (): string => traceId, generateSpanId: (): string => spanId };
  const parent = caller && { traceId, spanId, traceFlags: Number(caller.isSampled), isRemote: true };
  const context = parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT;
  return new BasicTracerProvider({ idGenerator }).getTracer('reprise').startSpan('run', {}, context).isRecording();
}
