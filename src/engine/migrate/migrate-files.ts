import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Journal } from '../journal/journal.ts';
import { Batcher } from '../mirror/batcher.ts';
import { LIMITS } from '../mirror/limits.ts';
import { statOf } from '../mirror/local-files.ts';
import { Pusher, type PushSetting } from '../mirror/push.ts';
import { SecretSearch } from '../mirror/secret-search.ts';
import { packEvidence } from '../mirror/share-evidence.ts';
import type { Passage } from './migrate-run.ts';

/** Copies one run's files. Returns false if an artifact stays behind. */
export async function migrateFiles(passage: Passage, journal: Journal, knowsSecrets: boolean): Promise<boolean> {
  const { files } = passage.importer;
  const { key, name, id, places } = journal.state.origin;
  let isWhole = true;
  const report: PushSetting['report'] = (message, area) => {
    isWhole &&= area !== 'artifacts';
    passage.say(`${name}:${id}: ${message}`);
  };
  await passage.importer.dropFiles(key);
  // No machine has this token, so each takes the store's copy for the latest.
  const batcher = new Batcher(files, { key, epoch: 0, holder: 'migrated' });
  const setting: PushSetting = {
    // The run's own log is copied like any other.
    run: { key, places: { ...places, logFile: '' } },
    limits: LIMITS,
    secrets: new SecretSearch(journal.secrets),
    withholds: knowsSecrets ? undefined : "the run's secrets could not be read to search it for them",
    report,
  };
  const pusher = new Pusher(batcher, setting);
  if (knowsSecrets) await migrateTrees(passage, journal, batcher, setting);
  else if (statOf(join(places.evidenceDir, 'trees')))
    report(`its recorded changes stay on this machine: ${setting.withholds}`);
  for (const area of ['evidence', 'logs', 'artifacts'] as const) await pusher.push(area);
  await batcher.sendIfAny();
  for (const { problem } of batcher.known.evidence.values())
    if (problem) report(`a file of a review stays on this machine: ${problem}`);
  return isWhole;
}

/** The packs are made in a copy of the tree stores, so that the home's stay as they are. */
async function migrateTrees(
  { scratch }: Passage,
  { state }: Journal,
  batcher: Batcher,
  setting: PushSetting,
): Promise<void> {
  const { key, places } = setting.run;
  if (!statOf(join(places.evidenceDir, 'trees'))) return;
  const evidenceDir = join(scratch, 'evidence');
  await cp(join(places.evidenceDir, 'trees'), join(evidenceDir, 'trees'), {
    recursive: true,
    preserveTimestamps: true,
  });
  const aside = { ...setting, run: { key, places: { ...places, evidenceDir } } };
  const never = new AbortController().signal;
  for (const { rounds } of state.nodes.values()) {
    for (const [index, { evidence }] of rounds.entries()) {
      const packed = await packEvidence(aside, { ...evidence, problems: [] }, rounds.slice(0, index), never);
      for (const problem of packed.problems ?? []) setting.report(problem);
    }
  }
  await new Pusher(batcher, aside).push('evidence');
  await rm(evidenceDir, { recursive: true });
}
