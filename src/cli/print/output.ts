import type { LogEntry } from '../../runtime/host/host.ts';
import type { Settings } from '../../settings/settings.ts';
import { Failure, hasCode } from '../../values/failure.ts';
import { escapeControls, oneLine, plain } from './safe-text.ts';

/** Ignores EPIPE, so that a closed pipe does not end a run. The returned function throws for any other write error. */
export function watchOutput(): () => Promise<void> {
  let fault: Error | undefined;
  process.stdout.on('error', (error) => {
    if (!hasCode(error, 'EPIPE')) fault ??= error;
  });
  process.stderr.on('error', () => {});
  return async (): Promise<void> => {
    await new Promise(setImmediate);
    if (fault) throw new Failure(`could not write the output: ${fault.message}`);
  };
}

export function print(text: string): void {
  printStyled(plain(text));
}

/** For text with colours of our own, whose other parts have been made safe. */
export function printStyled(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  printStyled(escapeControls(JSON.stringify(value, undefined, 2)));
}

export function printError(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

export function printLogEntry({ at, level, message, run }: LogEntry, format: Settings['logFormat']): void {
  const line = { time: new Date(at).toISOString(), level: level.toUpperCase(), msg: message, run };
  if (format === 'json') printError(escapeControls(JSON.stringify(line)));
  else printError(`${line.time} ${line.level} ${run ? `[${run}] ` : ''}${oneLine(message)}`);
}
