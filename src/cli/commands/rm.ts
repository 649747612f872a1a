import type { Engine } from '../../runtime/context/engine.ts';
import { planFileDeletion } from '../../services/workflows/delete-file.ts';
import { Failure } from '../../values/failure.ts';
import { carryOut, type Deletion, finishedRuns } from '../deletion.ts';
import type { Invocation } from '../invocation.ts';
import { spanFlag } from '../parse/flags.ts';

export async function rm(call: Invocation): Promise<void> {
  const { flags } = call;
  const [history, definition] = [flags.has('history'), flags.has('definition')];
  const age = spanFlag(flags, 'older-than');
  if (age !== undefined && !history) throw new Failure('--older-than requires --history');
  if (!history && !definition) throw new Failure('give at least one of --history and --definition');
  const engine = await call.openEngine();
  const file = definition ? [await workflowFile(engine, call.target)] : [];
  const runs = history ? await finishedRuns(call, engine, age ?? 0) : [];
  await carryOut(call, [...runs, ...file], flags.has('force'));
}

async function workflowFile(engine: Engine, target: string): Promise<Deletion> {
  const { path, remove } = await planFileDeletion(engine, target);
  return {
    what: `the file ${path}`,
    perform: (): Promise<string> => remove().then(() => `Successfully deleted DAG definition "${target}"`),
  };
}
