import { messageOf } from '../../values/failure.ts';
import { isObject } from '../../values/json.ts';
import { parseDuration } from '../../values/time.ts';
import { splitZone } from '../schedule/schedule.ts';
import { MINUTE, offsetAt } from '../schedule/wall-clock.ts';
import type { Field } from '../source/field.ts';

const DESCRIPTORS = ['@hourly', '@daily', '@midnight', '@weekly', '@monthly', '@yearly', '@annually'];
const CRON_FIELD = /^(?:[\d*?,/-]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|sun|mon|tue|wed|thu|fri|sat)+$/i;
const MOMENT = /^(\d{4}-\d\d-\d\d)T([01]\d|2[0-3]):[0-5]\d:(\d\d(?:\.\d+)?)(Z|[+-]\d\d:\d\d)$/;

const PURPOSES = ['start', 'stop', 'restart'];

/** Whether a `schedule` map is itself one entry, rather than a map of `start`, `stop` and `restart`. */
export function isSingleEntry(schedule: Field): boolean {
  return schedule.entries().some(([key]) => !PURPOSES.includes(key));
}

export function scheduleEntries(schedule: Field): { purpose: string; entry: Field }[] {
  const hasPurposes = isObject(schedule.value) && !isSingleEntry(schedule);
  const lists = hasPurposes ? schedule.entries() : [['start', schedule] as const];
  return lists.flatMap(([purpose, list]) => list.items().map((entry) => ({ purpose, entry })));
}

export function checkSchedule(root: Field): void {
  const schedule = root.at('schedule');
  const stray = isSingleEntry(schedule) && PURPOSES.find((purpose) => schedule.has(purpose));
  if (stray) schedule.at(stray).error(`${stray} cannot stand beside the keys of an entry; put that entry under start`);
  else for (const { purpose, entry } of scheduleEntries(schedule)) checkEntry(entry, purpose === 'start');
  const window = root.trimmed('catchup_window');
  if (window !== undefined && !((parseDuration(window, { days: true }) ?? 0) > 0)) {
    root.at('catchup_window').error(`invalid duration "${window}": it must be positive, such as 45m or 1d6h`);
  }
}

function checkEntry(entry: Field, starts: boolean): void {
  const at = entry.get('at');
  const expression = typeof entry.value === 'string' ? entry : entry.get('expression');
  const kind = at ? 'at' : 'cron';
  if (Boolean(at) === Boolean(expression)) entry.error('a schedule entry must have exactly one of expression or at');
  else if ((entry.string('kind') ?? kind) !== kind) entry.at('kind').error(`this entry's kind must be ${kind}`);
  else if (at && !starts) at.error('one-off schedules are only supported for start');
  else if (at) checkMoment(at);
  else if (expression) {
    const fault = expressionFault(expression.text.trim());
    if (fault) expression.error(`invalid schedule: invalid cron expression "${expression.text}": ${fault}`);
  }
  if (!starts) entry.get('params')?.error('params are only supported for start entries');
}

function checkMoment(field: Field): void {
  const [, day, , seconds] = MOMENT.exec(field.text) ?? [];
  const isReal = day && !Number.isNaN(Date.parse(field.text)) && new Date(day).toISOString().startsWith(day);
  if (!isReal) field.error(`at must be an RFC 3339 time with Z or an offset, such as 2027-01-04T08:00:00+01:00`);
  else if (Number(seconds) !== 0) field.error('at must fall on a whole minute: its seconds must be 00');
}

function expressionFault(text: string): string | undefined {
  const { zone, expression: rest } = splitZone(text);
  if (zone !== undefined && !isTimeZone(zone)) return `unknown time zone "${zone}"`;
  if (/^@every\s/.test(rest)) {
    if (zone !== undefined) return '@every takes no time zone';
    const interval = parseDuration(rest.slice('@every'.length)) ?? 0;
    return interval > 0 && interval % MINUTE === 0 ? undefined : '@every needs a positive whole number of minutes';
  }
  if (rest.startsWith('@')) return DESCRIPTORS.includes(rest) ? undefined : `unrecognized descriptor ${rest}`;
  const fields = rest.split(/\s+/);
  if (fields.length !== 5) return `expected exactly 5 fields, found ${fields.length}`;
  const odd = fields.find((field) => !CRON_FIELD.test(field));
  if (odd) return `cannot read "${odd}"`;
  const { CronPattern } = require('croner') as typeof import('croner');
  try {
    new CronPattern(fields.join(' '), undefined, { mode: '5-part', sloppyRanges: true });
    return undefined;
  } catch (error) {
    return messageOf(error).replace('CronPattern: ', '');
  }
}

function isTimeZone(name: string): boolean {
  try {
    return name === 'Local' || Number.isFinite(offsetAt(name, 0));
  } catch {
    return false;
  }
}
