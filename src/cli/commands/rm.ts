import { type FileDeletion, planFileDeletion } from '../../services/workflows/delete-file.ts';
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
  const file = definition ? await planFileDeletion(engine, call.target) : undefined;
  const deletions = history ? await finishedRuns(call, engine, age ?? 0, file) : [];
  if (file) deletions.push(ofFile(file, call.target));
  await carryOut(call, deletions, flags.has('force'));
}

function ofFile({ path, remove }: FileDeletion, target: string): Deletion {
  return {
    what: `the file ${path}`,
    perform: (): Promise<string> => remove().then(() => `Successfully deleted DAG definition "${target}"`),
  };
}
