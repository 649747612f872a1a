import type { JsonObject } from '../../values/json.ts';
import type { Spender } from '../../workflow/action-spec.ts';
import { hyphenated } from './flags.ts';
import type { Candidate } from './invocation.ts';
import type { EventSupport } from './providers.ts';

/** Nothing when the CLI has no event stream that Reprise reads, or the step has chosen an output format itself. */
export function eventsOf({ provider: { events }, config }: Candidate): EventSupport | undefined {
  const isChoice = ([key, value]: [string, unknown]): boolean =>
    value !== null && events?.formatKeys.includes(hyphenated(key)) === true;
  return Object.entries(config).some(isChoice) ? undefined : events;
}

export function spenderOf(candidate: Candidate): Spender {
  const events = eventsOf(candidate);
  const caveat = candidate.provider.events && !events ? ', with an output format of its own,' : '';
  const reports = events?.costCapKey ? 'cost' : events ? 'tokens' : 'nothing';
  return { name: `provider "${candidate.name}"${caveat}`, reports };
}

/** The step's flags, with those that ask for the event stream and hold the CLI to the dollars that are left. */
export function withEventFlags(config: JsonObject, { flags, costCapKey }: EventSupport, usdLeft?: number): JsonObject {
  if (!costCapKey || usdLeft === undefined) return { ...config, ...flags };
  const written = Object.entries(config).filter(([key]) => hyphenated(key) === costCapKey);
  const caps = written.map(([, value]) => Number(value)).filter((cap) => cap > 0);
  return { ...config, ...flags, [costCapKey]: Math.min(usdLeft, ...caps) };
}
