import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type RunView, viewRun } from '../../run/view.ts';
import { dataDirHere } from '../../store/places.ts';
import type { RunRow } from '../../store/store.ts';
import type { Engine } from '../engine.ts';
import type { Journal } from '../journal/journal.ts';
import { fetchFiles } from '../logs/fetch-files.ts';
import { isInterrupted, readRun } from './find-run.ts';

/** A shorter journal is folded before anyone would notice. */
const KEPT_FROM_EVENTS = 1000;

/** A copy of a long run's view, which spares loading its workflow and folding its journal. It can always be made again. */
interface Copy {
  readonly path: string;
  /** All that the view depends on. */
  readonly stamp: string;
}

/** The run as it is shown, with its secrets masked and its logs at hand. */
export async function readView(engine: Engine, row: RunRow): Promise<RunView> {
  const copy = isViewKept(engine, row) ? await copyOf(engine, row) : undefined;
  const kept = copy && readCopy(copy);
  if (kept) return kept;
  const state = await readRun(engine, row);
  await fetchFiles(engine, state, 'logs');
  const view = viewRun(state, isInterrupted(row));
  if (copy) writeCopy(copy, view);
  return view;
}

/** For a run that has just come to rest, so that even the first look at it is quick. */
export async function keepView(engine: Engine, { key, state }: Journal): Promise<void> {
  const row = state.position >= KEPT_FROM_EVENTS ? await engine.store.run(key) : undefined;
  if (row && isViewKept(engine, row)) await readView(engine, row);
}

/** A run that is under way changes too often, and on a shared store its logs have to be fetched. */
export function isViewKept({ store }: Engine, row: RunRow): boolean {
  return row.seq >= KEPT_FROM_EVENTS && row.status !== 'running' && !store.files;
}

async function copyOf({ store, program }: Engine, { key, seq }: RunRow): Promise<Copy> {
  // A restored store may reach the same length by other events, but not at the same time.
  const [last] = await store.events(key, seq - 1, seq);
  return {
    path: join(dataDirHere(store.roots, key), 'view.json'),
    stamp: JSON.stringify([program.build, store.roots, seq, last]),
  };
}

function readCopy({ path, stamp }: Copy): RunView | undefined {
  try {
    const copy = JSON.parse(readFileSync(path, 'utf8'));
    return copy.stamp === stamp ? copy.view : undefined;
  } catch {
    return undefined;
  }
}

function writeCopy({ path, stamp }: Copy, view: RunView): void {
  try {
    writeFileSync(path, JSON.stringify({ stamp, view }), { mode: 0o600 });
  } catch {
    // Whatever part of it was written does not parse, and the next look folds the journal.
  }
}
