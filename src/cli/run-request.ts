import { fstatSync } from 'node:fs';
import type { RunRequest } from '../runtime/create/new-run.ts';
import { labels } from '../settings/worker-settings.ts';
import { Failure, messageOf } from '../values/failure.ts';
import type { SuppliedParams } from '../workflow/params/param-set.ts';
import { paramsFromArguments, paramsFromText } from '../workflow/params/supplied.ts';
import { normalLabels } from '../workflow/root/labels.ts';
import type { Invocation } from './invocation.ts';
import { type Flags, timeFlag } from './parse/flags.ts';

const MAX_STDIN_BYTES = 1_048_576;

/** The options of a new run that come from flags, except its workflow and params. */
export function runOptions({ flags, actor }: Invocation): Omit<RunRequest, 'loaded'> {
  const triggers = ['manual', 'scheduler', 'webhook', 'subdag', 'retry', 'catchup', 'restart'] as const;
  return {
    id: flags.text('run-id'),
    trigger: flags.choice('trigger-type', triggers) ?? 'manual',
    actor,
    scheduledAt: timeFlag(flags, 'schedule-time'),
    labels: labelsFlag(flags),
    queue: flags.text('queue'),
    defaultWorkingDir: flags.text('default-working-dir'),
    selector: flags.parsed('worker-label', labels),
    only: flags.has('only') ? flags.all('only') : undefined,
  };
}

export function labelsFlag(flags: Flags): string[] {
  if (flags.has('labels') && flags.has('tags')) {
    throw new Failure('--labels and --tags cannot be used together; --tags is the old name of --labels');
  }
  return normalLabels([...flags.list('labels'), ...flags.list('tags')]);
}

/** The first source that is present wins, even if it is empty. */
export async function suppliedParams({ flags, line }: Invocation): Promise<SuppliedParams | undefined> {
  if (line.rest) return paramsFromArguments(line.rest);
  const text = flags.verbatim('params') ?? (flags.has('params-stdin') ? await readStdin() : undefined);
  return text === undefined ? undefined : paramsFromText(text);
}

async function readStdin(): Promise<string | undefined> {
  try {
    const stat = fstatSync(0);
    if (stat.isCharacterDevice()) return undefined;
    if (stat.isDirectory()) throw new Failure('it is a directory');
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of process.stdin) {
      size += chunk.length;
      if (size > MAX_STDIN_BYTES) throw new Failure(`the input exceeds the limit of ${MAX_STDIN_BYTES} bytes`);
      chunks.push(chunk);
    }
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)).trim();
  } catch (error) {
    throw new Failure(`failed to read params from stdin: ${messageOf(error)}`);
  }
}
