import { Failure } from '../../values/failure.ts';
import { type JsonObject, objectIn } from '../../values/json.ts';
import type { Variables } from '../../values/scope.ts';
import { parseDuration } from '../../values/time.ts';

const OTLP = 'OTEL_EXPORTER_OTLP_';
/** What belongs to the environment's own collector, and must not be shown to one that a workflow names. */
const OF_ONE_COLLECTOR = /^OTEL_EXPORTER_OTLP_(TRACES_)?(ENDPOINT|PROTOCOL|INSECURE|HEADERS|CLIENT_\w+)$/;
const PROTOCOLS = ['http/protobuf', 'http/json', 'grpc'] as const;

/** The setting for traces, or else the one for all signals. */
export function otlpSetting(variables: Variables, name: string): string | undefined {
  return variables.get(`${OTLP}TRACES_${name}`)?.trim() || variables.get(OTLP + name)?.trim() || undefined;
}

export function protocolOf(variables: Variables): (typeof PROTOCOLS)[number] {
  const written = otlpSetting(variables, 'PROTOCOL') ?? PROTOCOLS[0];
  const protocol = PROTOCOLS.find((each) => each === written);
  if (!protocol) throw new Failure(`${OTLP}PROTOCOL must be one of ${PROTOCOLS.join(', ')}`);
  return protocol;
}

export function isTurnedOff(variables: Variables): boolean {
  const exporters = variables.get('OTEL_TRACES_EXPORTER')?.trim() || 'otlp';
  return variables.get('OTEL_SDK_DISABLED')?.trim().toLowerCase() === 'true' || !/\botlp\b/.test(exporters);
}

/**
 * The `OTEL_*` variables that make the SDK send to a run's collector: those of the environment, overridden by an enabled
 * `otel` whose references have been resolved. Throws if they name no usable collector.
 */
export function collectorVariables(environment: Variables, otel: JsonObject): Variables {
  const endpoint = String(otel.endpoint ?? '').trim();
  const variables = new Map([...environment].filter(([name]) => !endpoint || !OF_ONE_COLLECTOR.test(name)));
  const set = (name: string, value: string): unknown => variables.set(`${OTLP}TRACES_${name}`, value);
  if (endpoint) {
    const url = endpoint.includes('://') ? endpoint : `${otel.insecure ? 'http' : 'https'}://${endpoint}`;
    // 4318 is the standard port for OTLP over HTTP.
    const whole = url.replace(/:4318\/?$/, ':4318/v1/traces');
    set('ENDPOINT', whole);
    set('PROTOCOL', /\/v1\/traces(\?|$)/.test(whole) ? 'http/protobuf' : 'grpc');
  }
  const headers = Object.entries(objectIn(otel.headers));
  if (headers.length > 0)
    set('HEADERS', headers.map(([name, value]) => `${name}=${encodeURIComponent(String(value).trim())}`).join(','));
  if (otel.timeout) set('TIMEOUT', String(parseDuration(String(otel.timeout))));
  checkEndpoint(variables);
  return variables;
}

/** The SDK would pass over a bad address, and send the spans and the headers to its default one. */
function checkEndpoint(variables: Variables): void {
  const endpoint = otlpSetting(variables, 'ENDPOINT');
  if (!endpoint) throw new Failure(`neither otel.endpoint nor ${OTLP}ENDPOINT is set`);
  const url = protocolOf(variables) === 'grpc' && !endpoint.includes('://') ? `https://${endpoint}` : endpoint;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new Failure("the collector's endpoint is not an http:// or https:// address");
}
