import type { ReaderOptions } from '../../process/readers/reader.ts';
import type { ReaderConfig } from '../../process/readers/table.ts';
import type { JsonObject } from '../../values/json.ts';
import type { MeteredAgent } from '../meter.ts';
import { givesFlag, hyphenated, writtenValue } from './flags.ts';
import type { Candidate } from './invocation.ts';
import type { EventSupport } from './provider.ts';

/** The CLI's event stream, unless it has none that Reprise reads or the step has chosen its own output format. */
export function eventsOf({ provider: { events }, config }: Candidate): EventSupport | undefined {
  const hasChosen = Object.keys(events?.formats ?? {}).some((key) => writtenValue(config, key) !== undefined);
  return hasChosen ? undefined : events;
}

/** How the CLI's stdout is read. Events that the step asked for itself are still watched for a failure. */
export function readingOf(candidate: Candidate, options: ReaderOptions): ReaderConfig | undefined {
  const { provider, config } = candidate;
  if (!provider.events) return undefined;
  const { reader, formats, schemaFlag } = provider.events;
  const needsStructuredOutput = schemaFlag && givesFlag(writtenValue(config, schemaFlag.key));
  if (eventsOf(candidate)) return { ...options, reader, needsStructuredOutput };
  const isEvents = Object.entries(formats).some(([key, values]) => values.includes(String(writtenValue(config, key))));
  return isEvents ? { reader, needsStructuredOutput, keepsEvents: true } : undefined;
}

/** With any of these, Reprise cannot be sure of resuming the conversation that a launch began. */
const SESSION_KEYS = [
  'session-id',
  'session-persistence',
  'no-session-persistence',
  'resume',
  'continue',
  'fork-session',
  'ephemeral',
  'session',
  'no-session',
  'fork',
  'chat-recording',
];

/** Whether Reprise can resume the conversation that a launch of this candidate begins. */
export function mayResume(candidate: Candidate): boolean {
  const isFree = SESSION_KEYS.every((key) => writtenValue(candidate.config, key) === undefined);
  return isFree && eventsOf(candidate)?.resume !== undefined;
}

export function usageSourceOf(candidate: Candidate): MeteredAgent {
  const events = eventsOf(candidate);
  const caveat = candidate.provider.events?.reports && !events ? ', with an output format of its own,' : '';
  const { name: provider, config } = candidate;
  const model = writtenValue(config, 'model') ?? writtenValue(config, 'm');
  const isFixed = writtenValue(config, events?.costCapKey ?? '') !== undefined || !mayResume(candidate);
  return {
    name: `provider "${provider}"${caveat}`,
    reports: events?.reports ?? 'nothing',
    provider,
    model: typeof model === 'string' && model !== '' ? model : undefined,
    cap: events?.costCapKey ? (isFixed ? 'left' : 'share') : undefined,
  };
}

/** The step's flags, with those that ask for the event stream and hold the CLI to the dollars that are left. */
export function withEventFlags(
  config: JsonObject,
  { flags, costCapKey, usageFlags }: EventSupport,
  usdLeft?: number,
): JsonObject {
  if (!costCapKey || usdLeft === undefined) return { ...config, ...flags };
  const written = Object.entries(config).filter(([key]) => hyphenated(key) === costCapKey);
  const caps = written.map(([, value]) => Number(value)).filter((cap) => cap > 0);
  return { ...config, ...flags, ...usageFlags, [costCapKey]: Math.min(usdLeft, ...caps) };
}
