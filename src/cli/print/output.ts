import { Failure, hasCode } from '../../values/failure.ts';
import { escapeControls, plain } from './safe-text.ts';

/** A reader that has gone away must neither end a run nor be reported. The result throws for any other fault. */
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
