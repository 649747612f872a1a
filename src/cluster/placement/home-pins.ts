import { join } from 'node:path';
import type { Site } from '../../run/placement.ts';
import type { PinStore, ReadPins } from '../../runtime/environment/pinned.ts';
import { hostReads, parsePinned, variablesIn } from '../../runtime/environment/pinned.ts';
import type { DotenvDigest } from '../../runtime/environment/pinned-dotenv.ts';
import type { Host } from '../../runtime/host/host.ts';
import type { Journal } from '../../runtime/journal/journal.ts';

// A machine's variables are no use on another, and may hold tokens. So on a shared store each home pins its own, in a
// file. The store has only the names of those that the workflow reads, so that no machine runs it without one of them.

/** What the store keeps of a run that has its variables in a home. */
interface SharedPins {
  readonly needs?: readonly string[];
  readonly dotenv?: DotenvDigest & { readonly filesystem?: string };
}

export function homePins(host: Host, site: Site): PinStore {
  return {
    read: (journal, inStore): ReadPins => readPins(host, site, journal, inStore),
    write: (journal, text): string => writePins(host, site, journal, text),
    drop: (journal): void => journal.files.remove(pinsPath(journal)),
  };
}

function pinsPath({ state }: Journal): string {
  return join(state.origin.places.dataDir, 'variables.json');
}

function readPins(host: Host, site: Site, journal: Journal, inStore?: string): ReadPins {
  if (journal.files.exists(pinsPath(journal))) return { stored: journal.files.read(pinsPath(journal))?.toString() };
  const { needs, dotenv }: SharedPins = JSON.parse(inStore ?? '{"needs":[]}');
  if (!needs) return { stored: inStore };
  const missing = needs.filter((name) => !host.variables.has(name));
  if (missing.length === 0) return { dotenv: dotenv?.filesystem === site.filesystem ? dotenv : undefined };
  return { problem: `the run began with ${missing.join(', ')} set, which this machine's environment lacks` };
}

function writePins(host: Host, site: Site, journal: Journal, text: string): string {
  journal.files.replace(pinsPath(journal), text);
  const { definition, workflow } = journal.loaded;
  const late = hostReads(definition, workflow, host.variables).map(([name]) => name);
  const names = new Set([...workflow.env.flatMap(({ value }) => variablesIn(value)), ...late]);
  const { dotenv } = parsePinned(text, new Map());
  const shared: SharedPins = {
    needs: [...names].filter((name) => host.variables.has(name)),
    dotenv: dotenv && { reading: dotenv.reading, digest: dotenv.digest, filesystem: site.filesystem },
  };
  return JSON.stringify(shared);
}
