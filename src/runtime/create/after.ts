import type { RunRef } from '../../run/events.ts';
import { Refusal } from '../../values/failure.ts';
import { tagOf } from '../../workflow/full-name.ts';
import type { Engine } from '../context/engine.ts';
import { findRun } from '../journal/find-run.ts';
import { resolveRunName } from '../journal/run-names.ts';

/** The run that a new one is to come after, from its `name:id`. */
export async function runToFollow(
  engine: Engine,
  written: string | undefined,
  caller?: RunRef,
): Promise<RunRef | undefined> {
  if (written === undefined) return undefined;
  const [, typed, id] = /^([^:]+):(.+)$/.exec(written.trim()) ?? [];
  if (!typed || !id) throw new Refusal('invalid', `the run to come after is written name:id, not "${written}"`);
  const name = await resolveRunName(engine, typed, id, caller && { tag: tagOf(caller.name) });
  return { key: (await findRun(engine, { name, id })).key, name, id };
}
