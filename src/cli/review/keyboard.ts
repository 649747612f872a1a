import { createInterface, emitKeypressEvents, type Key } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const TYPE_AHEAD_MS = 50;

export function isInteractive(): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true;
}

/** Waits for one of the keys. Ctrl-C, Ctrl-D and a closed terminal count as `q`. After `cancel`, the key is empty. */
export async function readKey(prompt: string, keys: readonly string[], cancel?: AbortSignal): Promise<string> {
  const { stdin, stdout } = process;
  emitKeypressEvents(stdin);
  stdin.setRawMode(true).resume();
  // A key that was meant for the pager, or for the task before, must not decide this one.
  await sleep(TYPE_AHEAD_MS);
  const key = await watchingPastes(
    (isPasting) =>
      new Promise<string>((resolve) => {
        const done = (chosen = 'q'): void => {
          stdin.off('keypress', onKey).off('end', done);
          cancel?.removeEventListener('abort', onCancel);
          resolve(chosen);
        };
        const onCancel = (): void => done('');
        const onKey = (_: unknown, { name = '', ctrl, meta }: Key): void => {
          if (ctrl && (name === 'c' || name === 'd')) done();
          else if (!ctrl && !meta && !isPasting() && keys.includes(name)) done(name);
        };
        stdin.on('keypress', onKey).on('end', done);
        stdout.write(prompt);
        if (cancel?.aborted) onCancel();
        else cancel?.addEventListener('abort', onCancel);
      }),
  );
  stdin.setRawMode(false).pause();
  stdout.write(`${key}\n`);
  return key;
}

export interface TypedText {
  readonly text: string;
  /** Left with Ctrl-C or Ctrl-D. */
  readonly isCancelled: boolean;
}

/** Reads one line, or lines up to an empty one. Each line of `earlier` is offered again, to keep or to edit. */
export function readText(earlier: string, isMultiline: boolean): Promise<TypedText> {
  const offered = earlier ? earlier.split('\n') : [];
  const lines: string[] = [];
  const editor = createInterface({ input: process.stdin, output: process.stdout, prompt: '> ', historySize: 0 });
  const ask = (): void => {
    editor.prompt();
    editor.write(offered.shift() ?? '');
  };
  return watchingPastes(
    (isPasting) =>
      new Promise((resolve) => {
        let isFinished = false;
        editor.on('line', (line) => {
          lines.push(line);
          isFinished = !isPasting() && offered.length === 0 && (!isMultiline || line === '');
          if (isFinished) editor.close();
          else ask();
        });
        editor.on('close', () => {
          if (!isFinished) process.stdout.write('\n');
          const text = (isFinished ? lines : [...lines, editor.line, ...offered]).join('\n').trimEnd();
          resolve({ text, isCancelled: !isFinished });
        });
        ask();
      }),
  );
}

/** Turns on bracketed paste, so that pasted letters are not commands and a pasted empty line does not end the input. */
async function watchingPastes<T>(read: (isPasting: () => boolean) => Promise<T>): Promise<T> {
  let isPasting = false;
  const watch = (_: unknown, { name }: Key): void => {
    if (name === 'paste-start' || name === 'paste-end') isPasting = name === 'paste-start';
  };
  process.stdin.on('keypress', watch);
  process.stdout.write('\x1b[?2004h');
  try {
    return await read(() => isPasting);
  } finally {
    process.stdout.write('\x1b[?2004l');
    process.stdin.off('keypress', watch);
  }
}
