import { relative } from 'node:path';
import type { RunStatus } from '../../run/status.ts';
import type { Area } from '../../store/files.ts';
import type { Engine } from '../engine.ts';
import type { MirroredRun } from '../mirror/local-files.ts';

/**
 * Comes before any reading of a run's files: on a shared store those of this machine are copies, and may be behind.
 * `logs` narrows it to these logs.
 */
export async function fetchFiles(
  { store }: Pick<Engine, 'store'>,
  { origin, status }: { readonly origin: MirroredRun; readonly status: RunStatus },
  area: Area,
  logs?: readonly string[],
): Promise<void> {
  if (!store.files || logs?.length === 0) return;
  const { pull } = await import('../mirror/pull.ts');
  const paths = logs?.map((path) => relative(origin.places.logDir, path));
  await pull(store.files, { run: origin, area, paths, isAtRest: status !== 'running' });
}
