import { digest } from '../../values/digest.ts';
import { definedEntries, type Variables } from '../../values/scope.ts';
import type { RunState } from '../state.ts';

/** The trace that a run belongs to. Its first traced claim records it, and it never changes. */
export interface Trace {
  readonly id: string;
  readonly isSampled: boolean;
}

/** The W3C trace context of whatever started a run. */
export interface TraceCarrier {
  readonly traceparent: string;
  readonly tracestate?: string;
}

const TRACEPARENT = /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})$/;

export function parseTraceparent(text = ''): { readonly trace: Trace; readonly spanId: string } | undefined {
  const [, id, spanId, flags = ''] = TRACEPARENT.exec(text) ?? [];
  return id && spanId ? { trace: { id, isSampled: Number.parseInt(flags, 16) % 2 === 1 }, spanId } : undefined;
}

/** The context that a process was started in. A malformed one is ignored, as the standard asks. */
export function carrierIn(variables: Variables): TraceCarrier | undefined {
  const read = (name: string): string | undefined => (variables.get(name.toUpperCase()) ?? variables.get(name))?.trim();
  const traceparent = read('traceparent') ?? '';
  return parseTraceparent(traceparent) && { traceparent, tracestate: read('tracestate') || undefined };
}

/** Ids are derived, so that every process that reads a journal gives a span the same one. */
export function spanIdOf(runKey: string, ...path: readonly (string | number)[]): string {
  return digest('sha256', JSON.stringify([runKey, ...path])).slice(0, 16);
}

export function operationSpanId(runKey: string, operation: number): string {
  return spanIdOf(runKey, 'operation', operation);
}

export function traceIdOf(runKey: string): string {
  return digest('sha256', runKey).slice(0, 32);
}

/** The context for what an operation starts: its commands and its child runs. Undefined unless the run is traced. */
export function carrierOf({ trace, origin }: RunState, operation: number): TraceCarrier | undefined {
  if (!trace) return undefined;
  const traceparent = `00-${trace.id}-${operationSpanId(origin.key, operation)}-${trace.isSampled ? '01' : '00'}`;
  return { traceparent, tracestate: origin.traceCarrier?.tracestate };
}

/** The names that `traceVariables` may give. */
export const TRACE_VARIABLES = ['TRACEPARENT', 'TRACESTATE'];

export function traceVariables(state: RunState, operation: number): Variables {
  const { traceparent, tracestate } = carrierOf(state, operation) ?? {};
  return new Map(definedEntries({ TRACEPARENT: traceparent, TRACESTATE: tracestate }));
}
