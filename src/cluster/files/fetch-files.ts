import { join, relative } from 'node:path';
import type { RunStatus } from '../../run/status.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { Area } from '../../store/files.ts';
import type { RunLocation } from './local-files.ts';

interface Run {
  readonly origin: RunLocation;
  readonly status: RunStatus;
}

/**
 * Call this before reading a run's files: on a shared store, this machine has only copies, which may be out of date.
 * `logs` limits it to those logs.
 */
export async function fetchFiles(
  { store }: Pick<Engine, 'store'>,
  { origin, status }: Run,
  area: Area,
  logs?: readonly string[],
): Promise<void> {
  if (!store.files || logs?.length === 0) return;
  const { pull } = await import('./pull.ts');
  const paths = logs?.map((path) => relative(origin.places.logDir, path));
  await pull(store.files, { run: origin, area, paths, isAtRest: status !== 'running' });
}

/**
 * Fetches only the logs that have some text, and returns their paths. Undefined unless the store is shared, since no
 * other keeps a list of them.
 */
export async function fetchWrittenLogs(
  { store }: Pick<Engine, 'store'>,
  { origin, status }: Run,
): Promise<string[] | undefined> {
  if (!store.files) return undefined;
  const { pull } = await import('./pull.ts');
  const logs = await pull(store.files, { run: origin, area: 'logs', skipsEmpty: true, isAtRest: status !== 'running' });
  return logs.map(({ path }) => join(origin.places.logDir, path));
}
