import { readLogs } from '../../engine/logs/read-logs.ts';
import { findRun } from '../../engine/requests/find-run.ts';
import { Failure } from '../../values/failure.ts';
import type { Invocation } from '../invocation.ts';
import { painterFor } from '../print/colour.ts';
import { oneLine, plain } from '../print/safe-text.ts';
import { targetName } from '../workflow-argument.ts';

const MARKS = { stdout: '|', stderr: '!', activity: '>' };

export async function logs(call: Invocation): Promise<void> {
  const { flags } = call;
  const [id, childId] = [flags.text('run-id'), flags.text('sub-run-id')];
  if (childId && !id) throw new Failure('--sub-run-id requires --run-id');
  const engine = await call.openEngine();
  const row = await findRun(engine, { name: targetName(call), id, childId });
  const paint = painterFor(process.stdout);
  const options = { step: flags.text('step'), follow: flags.has('follow') };
  for await (const { step, stream, lines } of readLogs(engine, row, options)) {
    const label = paint('dim', `${oneLine(step)} ${MARKS[stream]}`);
    const text = lines.map((line) => `${label} ${plain(line).trimEnd().replaceAll('\n', ' ')}\n`).join('');
    // Waiting for each piece keeps a slow reader from filling our memory, and one that has gone ends the command.
    if (text && (await new Promise((resolve) => process.stdout.write(text, resolve)))) return;
  }
}
