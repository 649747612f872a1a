import type { RunState } from '../../run/state.ts';
import { parseTraceparent, type Trace, traceIdOf } from '../../run/trace/context.ts';
import { otelVariables } from '../../settings/inherited.ts';
import { messageOf } from '../../values/failure.ts';
import { type JsonObject, objectIn } from '../../values/json.ts';
import { resolveJson } from '../../values/resolve.ts';
import type { Variables } from '../../values/scope.ts';
import { maskText } from '../../values/secrets.ts';
import { shortName } from '../../workflow/full-name.ts';
import type { TraceOrder } from '../context/engine.ts';
import type { RunEnvironment } from '../environment/environment.ts';
import type { Host } from '../host/host.ts';
import { collectorVariables, isTurnedOff, otlpSetting } from './collector.ts';

export interface TracingPlan {
  readonly trace?: Trace;
  /** Absent if this process has nothing to export for the run. */
  readonly order?: TraceOrder;
  /** Why spans that were asked for cannot be exported. */
  readonly problem?: string;
}

/** Decides, when a run is claimed, which trace it is in and where its spans go. It never fails the run. */
export async function planTracing(host: Host, state: RunState, environment: RunEnvironment): Promise<TracingPlan> {
  const { origin, workflow } = state;
  const written = objectIn(workflow.sections.otel);
  const caller = parseTraceparent(origin.traceCarrier?.traceparent)?.trace;
  if (written.enabled === false) return {};
  // The exporter of a traced run sends its children's spans too, wherever they ran.
  if (origin.parent && (caller || !written.enabled)) return { trace: caller };

  const live = otelVariables(host.variables, host.cwd);
  const variables = otlpSetting(live, 'ENDPOINT') ? live : new Map([...environment.pinnedOtel, ...live]);
  const isAskedFor = written.enabled || state.trace || otlpSetting(variables, 'ENDPOINT');
  if (!isAskedFor || isTurnedOff(variables)) return {};
  const otel = written.enabled ? written : {};
  try {
    const { endpoint = '', headers = {} } = otel;
    const resolved = await resolveJson({ endpoint, headers }, environment.scope, { unresolved: 'fail-variables-too' });
    const collector = collectorVariables(variables, { ...otel, ...objectIn(resolved) });
    const trace = state.trace ?? (await newTrace(origin.key, caller, variables));
    const resource = resourceOf(objectIn(otel.resource), state, environment);
    const run = { key: origin.key, traceId: trace.id, resource, secrets: [...environment.secrets] };
    return { trace, order: trace.isSampled ? { collector, run } : undefined };
  } catch (error) {
    return { problem: `spans are not exported: ${messageOf(error)}` };
  }
}

async function newTrace(key: string, caller: Trace | undefined, variables: Variables): Promise<Trace> {
  const trace = caller ?? { id: traceIdOf(key), isSampled: true };
  // The default sampler follows the caller, so the SDK is loaded only for another.
  if (!variables.get('OTEL_TRACES_SAMPLER')) return trace;
  return { ...trace, isSampled: (await import('./sampler.ts')).isSampled(trace.id, caller) };
}

function resourceOf(written: JsonObject, { origin }: RunState, { host, secrets }: RunEnvironment): JsonObject {
  const lookUp = (name: string): string => (name === 'DAG_NAME' ? shortName(origin.name) : (host.get(name) ?? ''));
  const expand = (text: string): string => text.replace(/\$\{(\w+)\}|\$(\w+)/g, (_, a, b) => lookUp(a ?? b));
  return Object.fromEntries(
    Object.entries(written).map(([key, value]) => [
      key,
      typeof value === 'string' ? maskText(expand(value), secrets) : value,
    ]),
  );
}
