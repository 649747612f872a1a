import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { parseDuration } from '../../values/time.ts';
import type { Workflow } from '../workflow.ts';

export interface Recurrence {
  /** Five cron fields, or a descriptor. */
  readonly expression: string;
  readonly zone: string;
  readonly params?: JsonObject;
}

interface OneOff {
  readonly at: number;
  readonly params?: JsonObject;
}

/** All that a scheduler has to know of a workflow. Entries are in file order. */
export interface Schedule {
  readonly start: readonly Recurrence[];
  readonly once: readonly OneOff[];
  readonly stop: readonly Recurrence[];
  readonly restart: readonly Recurrence[];
  readonly zone: string;
  /** 0 when missed slots are not run. */
  readonly catchUpMs: number;
  readonly overlap: 'skip' | 'all' | 'latest';
  readonly skipsIfSuccessful: boolean;
  readonly restartWaitMs: number;
  /** How many entries belong to a runtime profile. Reprise has no profiles, so those never fire. */
  readonly inactive: number;
}

/** Reads the sections that the loader has checked. `zone` is for the entries that name none. */
export function scheduleOf({ sections, restartWaitSec }: Workflow, zone: string): Schedule {
  const { schedule = null, catchup_window: window, overlap_policy: overlap } = sections;
  const lists = isObject(schedule) ? schedule : { start: schedule };
  const [start = [], stop = [], restart = []] = [lists.start, lists.stop, lists.restart].map(entriesOf);
  const recurrences = (entries: readonly JsonObject[]): Recurrence[] =>
    entries.filter((entry) => !entry.profile && entry.expression).map((entry) => recurrenceOf(entry, zone));
  return {
    start: recurrences(start),
    once: start
      .filter((entry) => !entry.profile && entry.at)
      .map((entry) => ({ at: Date.parse(String(entry.at)), params: paramsOf(entry) })),
    stop: recurrences(stop),
    restart: recurrences(restart),
    zone,
    catchUpMs: parseDuration(String(window ?? ''), { days: true }) ?? 0,
    overlap: overlap === 'all' || overlap === 'latest' ? overlap : 'skip',
    skipsIfSuccessful: sections.skip_if_successful === true,
    restartWaitMs: restartWaitSec * 1000,
    inactive: [...start, ...stop, ...restart].filter((entry) => entry.profile).length,
  };
}

export function hasEntries({ start, once, stop, restart }: Schedule): boolean {
  return start.length + once.length + stop.length + restart.length > 0;
}

/** Splits the `CRON_TZ=` or `TZ=` prefix from an expression. */
export function splitZone(text: string): { readonly zone?: string; readonly expression: string } {
  const [, zone, expression = text] = /^(?:CRON_)?TZ=(\S*)\s*(.*)$/s.exec(text) ?? [];
  return { zone, expression };
}

function entriesOf(written: Json | undefined): JsonObject[] {
  return (Array.isArray(written) ? written : [written ?? null]).map((entry) =>
    isObject(entry) ? entry : { expression: entry },
  );
}

function recurrenceOf(entry: JsonObject, fallback: string): Recurrence {
  const { zone = 'Local', expression } = splitZone(String(entry.expression).trim());
  return { expression, zone: zone === 'Local' ? fallback : zone, params: paramsOf(entry) };
}

function paramsOf({ params = null }: JsonObject): JsonObject | undefined {
  return isObject(params) ? params : undefined;
}
