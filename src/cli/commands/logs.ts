import { readLogs } from '../../services/logs/read-logs.ts';
import type { Invocation } from '../invocation.ts';
import { painterFor } from '../print/colour.ts';
import { oneLine, plain } from '../print/safe-text.ts';
import { targetRun } from '../workflow-argument.ts';

const MARKS = { stdout: '|', stderr: '!', activity: '>' };

export async function logs(call: Invocation): Promise<void> {
  const { flags } = call;
  const engine = await call.openToRead();
  const row = await targetRun(call, engine);
  const paint = painterFor(process.stdout);
  const options = { step: flags.text('step'), follow: flags.has('follow') };
  for await (const { step, stream, lines } of readLogs(engine, row, options)) {
    const label = paint('dim', `${oneLine(step)} ${MARKS[stream]}`);
    const text = lines.map((line) => `${label} ${plain(line).trimEnd().replaceAll('\n', ' ')}\n`).join('');
    // Waiting for each write applies back-pressure, and ends the command when the pipe is closed.
    if (text && (await new Promise((resolve) => process.stdout.write(text, resolve)))) return;
  }
}
