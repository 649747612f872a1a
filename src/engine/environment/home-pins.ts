import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine, Host } from '../engine.ts';
import type { Journal } from '../journal/journal.ts';
import { writePrivately } from '../placement/site.ts';
import { hostReads, variablesIn } from './pinned.ts';

// A machine's variables are no use on another, and may hold tokens. So on a shared store each home pins its own, in a
// file. The store has only the names of those that the workflow reads, so that no machine runs it without one of them.

export interface HomePins {
  readonly stored?: string;
  readonly problem?: string;
}

function pinsPath({ state }: Journal): string {
  return join(state.origin.places.dataDir, 'variables.json');
}

/** `inStore` is the list of names, or the whole pins of a run that began on SQLite. */
export function readHomePins({ host }: Engine, journal: Journal, inStore?: string): HomePins {
  if (existsSync(pinsPath(journal))) return { stored: readFileSync(pinsPath(journal), 'utf8') };
  const { needs }: { needs?: string[] } = JSON.parse(inStore ?? '{"needs":[]}');
  if (!needs) return { stored: inStore };
  const missing = needs.filter((name) => !host.variables.has(name));
  if (missing.length === 0) return {};
  return { problem: `the run began with ${missing.join(', ')} set, which this machine's environment lacks` };
}

/** Returns what the store is to keep. */
export function writeHomePins(host: Host, journal: Journal, text: string): string {
  writePrivately(pinsPath(journal), text);
  const { definition, workflow } = journal.located;
  const late = hostReads(definition, workflow, host.variables).map(([name]) => name);
  const names = new Set([...workflow.env.flatMap(({ value }) => variablesIn(value)), ...late]);
  return JSON.stringify({ needs: [...names].filter((name) => host.variables.has(name)) });
}

export function dropHomePins(journal: Journal): void {
  rmSync(pinsPath(journal), { force: true });
}
