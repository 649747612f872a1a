import { type Json, textOf } from '../../values/json.ts';
import { hasReference } from '../../values/references.ts';
import { parseDuration } from '../../values/time.ts';
import type { Action } from '../action.ts';
import { defineAction } from '../define-action.ts';
import {
  choice,
  type Input,
  type Inputs,
  integer,
  nonEmpty,
  parsed,
  refuse,
  required,
  text,
  textMap,
  withDefault,
} from '../inputs.ts';
import { readHttpUrl } from '../request/url.ts';
import { readMoment, readTimeZone } from './moment.ts';
import { targetOf } from './until.ts';

const poll_interval = withDefault(duration('The pause between looks.'), 1000);

const until = {
  until: required(parsed({ description: 'An RFC 3339 time, or HH:MM[:SS].', type: 'string' }, readMoment)),
  timezone: parsed({ description: 'The IANA time zone of a clock time.', type: 'string' }, readTimeZone),
  offset: parsed({ description: 'A duration to add, which may be negative.', type: 'string' }, readSignedDuration),
  if_past: choice('What to do when the time has already passed.', ['continue', 'fail', 'window']),
  window: duration('How late the step may start, with `if_past: window`.'),
};

const file = {
  path: required(nonEmpty('The path to watch.')),
  state: choice('The state to wait for. The default is `exists`.', ['exists', 'missing']),
  poll_interval,
};

const http = {
  url: required(parsed({ description: 'An absolute http or https URL.', type: 'string' }, readHttpUrl)),
  method: withDefault(nonEmpty('The HTTP method.'), 'GET'),
  status: withDefault(integer('The status to wait for.', 100, 599), 200),
  headers: textMap('Request headers.'),
  body: text('The request body.'),
  poll_interval,
  request_timeout: withDefault(duration('How long each request may take.'), 10_000),
};

export type UntilInputs = Inputs<typeof until>;
export type FileInputs = Inputs<typeof file>;
export type HttpInputs = Inputs<typeof http>;

export const waitActions: readonly Action[] = [
  defineAction({
    name: 'wait.duration',
    description: 'Waits for a length of time.',
    operation: 'duration',
    inputs: { duration: required(duration('How long to wait, such as 250ms or 1h30m.')) },
    replayable: true,
    isPure: true,
    run: (inputs, attempt) => attempt.waitUntil((now) => now + inputs.duration),
  }),
  defineAction({
    name: 'wait.until',
    description: 'Waits until a time.',
    operation: 'until',
    inputs: until,
    replayable: true,
    check(written, { location }): void {
      const isOpen = (value: Json | undefined): boolean => typeof value === 'string' && hasReference(value);
      if (!isOpen(written.if_past) && (written.if_past === 'window') !== (written.window != null)) {
        location.error(WINDOW_RULE);
      }
      if (written.timezone != null && !isOpen(written.until) && String(written.until).includes('-')) {
        location.at('timezone').error(TIMEZONE_RULE);
      }
    },
    async run(inputs, attempt): Promise<void> {
      if ((inputs.if_past === 'window') !== (inputs.window !== undefined)) refuse(WINDOW_RULE);
      if (inputs.timezone && 'instant' in inputs.until) refuse(TIMEZONE_RULE);
      await attempt.waitUntil((now) => targetOf(inputs, attempt, now));
    },
  }),
  defineAction({
    name: 'wait.file',
    description: 'Waits for a path to appear or to go.',
    operation: 'file',
    inputs: file,
    replayable: true,
    run: async (inputs, attempt) => (await import('./file.ts')).waitForFile(inputs, attempt),
  }),
  defineAction({
    name: 'wait.http',
    description: 'Waits for a URL to answer with a status.',
    operation: 'http',
    inputs: http,
    replayable: true,
    run: async (inputs, attempt) => (await import('./http.ts')).waitForHttp(inputs, attempt),
  }),
];

const WINDOW_RULE = 'with.window is required when if_past is window, and is not allowed otherwise';
const TIMEZONE_RULE = 'with.timezone applies only to a clock time; an RFC 3339 time has its own offset';

/** In milliseconds. */
function duration(description: string): Input<number | undefined> {
  return parsed({ description, type: 'string' }, (value) => {
    const ms = readSignedDuration(value);
    return ms > 0 ? ms : refuse('must be greater than 0');
  });
}

function readSignedDuration(value: Json): number {
  return parseDuration(textOf(value)) ?? refuse('must be a duration, such as 250ms or 1h30m');
}
