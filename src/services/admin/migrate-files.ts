import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Batcher } from '../../cluster/files/batcher.ts';
import { LIMITS } from '../../cluster/files/limits.ts';
import { statOf } from '../../cluster/files/local-files.ts';
import { packEvidence } from '../../cluster/files/pack-evidence.ts';
import { Pusher, type PushOptions } from '../../cluster/files/push.ts';
import { treesOf } from '../../run/evidence.ts';
import type { Journal } from '../../runtime/journal/journal.ts';
import { hasLocalSnapshot } from '../../workspace/private/snapshots.ts';
import { SecretSearch } from '../../workspace/storage/secret-search.ts';
import type { RunMigration } from './migrate-run.ts';

/** Copies one run's files. Returns false if an artifact or a snapshot stays behind. */
export async function migrateFiles(migration: RunMigration, journal: Journal, knowsSecrets: boolean): Promise<boolean> {
  const { files } = migration.importer;
  const { key, name, id, places } = journal.state.origin;
  let isWhole = true;
  const report: PushOptions['report'] = (message, area) => {
    isWhole &&= area !== 'artifacts';
    migration.warn(`${name}:${id}: ${message}`);
  };
  await migration.importer.dropFiles(key);
  // No machine has this token, so every machine treats the store's copy as the latest.
  const batcher = new Batcher(files, { key, epoch: 0, holder: 'migrated' });
  const options: PushOptions = {
    // The run's own log is copied like any other.
    run: { key, places: { ...places, logFile: '' } },
    limits: LIMITS,
    secrets: new SecretSearch(journal.secrets),
    withholdReason: knowsSecrets ? undefined : "the run's secrets could not be read to search it for them",
    report,
  };
  const pusher = new Pusher(batcher, options);
  if (knowsSecrets) await migrateTrees(migration, journal, batcher, options);
  else if (statOf(join(places.evidenceDir, 'trees')))
    report(`its recorded changes stay on this machine: ${options.withholdReason}`);
  for (const area of ['evidence', 'logs', 'artifacts'] as const) await pusher.push(area);
  await batcher.sendIfAny();
  for (const { problem } of batcher.known.evidence.values())
    if (problem) report(`a file of a review stays on this machine: ${problem}`);
  const known = [...batcher.known.evidence.values()];
  const lacksSnapshot =
    hasLocalSnapshot(places.evidenceDir) || known.some(({ path, problem }) => problem && path.startsWith('snapshots/'));
  if (lacksSnapshot) report('a snapshot holds a credential or is too large, so the run stays on this machine');
  return isWhole && !lacksSnapshot;
}

/** The packs are made in a copy of the tree stores, so that the home's stay as they are. */
async function migrateTrees(
  { scratch }: RunMigration,
  { state }: Journal,
  batcher: Batcher,
  options: PushOptions,
): Promise<void> {
  const { key, places } = options.run;
  if (!statOf(join(places.evidenceDir, 'trees'))) return;
  const evidenceDir = join(scratch, 'evidence');
  await cp(join(places.evidenceDir, 'trees'), join(evidenceDir, 'trees'), {
    recursive: true,
    preserveTimestamps: true,
  });
  const aside = { ...options, run: { key, places: { ...places, evidenceDir } } };
  const never = new AbortController().signal;
  for (const { rounds } of state.nodes.values()) {
    for (const [index, { evidence }] of rounds.entries()) {
      const packed = await packEvidence(aside, { ...evidence, problems: [] }, treesOf(rounds.slice(0, index)), never);
      for (const problem of packed.problems ?? []) options.report(problem);
    }
  }
  await new Pusher(batcher, aside).push('evidence');
  await rm(evidenceDir, { recursive: true });
}
