import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Failure } from '../values/failure.ts';

/** From a terminal, twice and unseen; otherwise all of standard input. Never from a flag, which `ps` would show. */
export async function readPassword(): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).replace(/\r?\n$/, '');
  const nowhere = new Writable({ write: (_chunk, _encoding, done): void => done() });
  const terminal = createInterface({ input: process.stdin, output: nowhere, terminal: true, historySize: 0 });
  const lines = terminal[Symbol.asyncIterator]();
  const ask = async (prompt: string): Promise<string> => {
    process.stderr.write(prompt);
    const line = await lines.next();
    process.stderr.write('\n');
    if (line.done) throw new Failure('no password was given');
    return line.value;
  };
  try {
    const password = await ask('Password: ');
    if (password !== (await ask('Once more: '))) throw new Failure('the two passwords differ');
    return password;
  } finally {
    terminal.close();
  }
}
