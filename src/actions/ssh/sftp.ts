import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { Failure } from '../../values/failure.ts';
import { CONNECTION_FAILED, type SshClient } from './client.ts';

/** `sftp` reads 2048 bytes at a time, and would take the rest of a longer line for another command. */
const LINE_BYTES = 2040;
/** What is printed on the way to making a directory that may exist already. */
const EXPECTED = /mkdir.*: Failure$|\.reprise-[\w-]+\.dir/;

/** One line of a batch. In double quotes `sftp` takes every character of a path as it is, wildcards too. */
export function sftpCommand(verb: string, ...paths: string[]): string {
  const odd = paths.find((path) => /[\r\n\0]/.test(path));
  if (odd) throw new Failure(`cannot transfer ${JSON.stringify(odd)}: its name holds a line break or a NUL character`);
  const words = paths.map((path) => `"${path.startsWith('/') ? '' : './'}${path.replace(/["\\]/g, '\\$&')}"`);
  const line = [verb, ...words].join(' ');
  if (Buffer.byteLength(line) > LINE_BYTES) throw new Failure(`cannot transfer ${paths[0]}: its path is too long`);
  return line;
}

interface BatchOptions {
  readonly signal: AbortSignal;
  /** Called as each command begins, and so once the one before it has succeeded. */
  onCommand?(index: number): void;
}

/** Runs commands in one connection until one fails, unless it starts with `-`. Returns what `sftp` warned of. */
export async function runBatch(client: SshClient, commands: readonly string[], options: BatchOptions): Promise<string> {
  client.check('sftp');
  try {
    await mkdir(dirname(client.config), { recursive: true, mode: 0o700 });
    for (const [path, content] of Object.entries(client.files)) await writeFile(path, content, { mode: 0o700 });
    const { code, stderr } = await runSftp(client, commands, options);
    options.signal.throwIfAborted();
    if (code === 0) return stderr;
    if (code === CONNECTION_FAILED || code === null) throw client.failure(stderr);
    const reasons = stderr.split(/\r?\n/).filter((line) => line && !EXPECTED.test(line));
    throw new Failure(`the transfer failed: ${reasons.slice(-2).join('; ')}`);
  } finally {
    for (const path of Object.keys(client.files)) await rm(path, { force: true });
  }
}

async function runSftp(
  { config, env }: SshClient,
  commands: readonly string[],
  { signal, onCommand }: BatchOptions,
): Promise<{ code: number | null; stderr: string }> {
  signal.throwIfAborted();
  // `-b` would turn off passwords and passphrases, but the first setting of an option wins.
  const args = ['-F', config, '-oBatchMode=no', '-b', '-', 'target'];
  const child = spawn('sftp', args, { env: { ...env, LC_ALL: 'C.UTF-8' }, cwd: '/', detached: true });
  const end = (): void => {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has just ended.
    }
  };
  signal.addEventListener('abort', end);
  // If it stops reading, its exit status says why.
  child.stdin.on('error', () => {}).end(`${commands.join('\n')}\n`);
  let begun = 0;
  createInterface(child.stdout).on('line', (line) => {
    if (line.startsWith('sftp> ')) onCommand?.(begun++);
  });
  try {
    const [[code], stderr] = await Promise.all([once(child, 'close'), text(child.stderr)]);
    return { code, stderr };
  } finally {
    signal.removeEventListener('abort', end);
  }
}

/** A relative path starts at the login directory, which is what `~` means. */
export function remotePath(path: string): string {
  return path.replace(/^~(\/+|$)/, '').replace(/(?<=.)\/+$/, '') || '.';
}

export function notAFilePath(): Failure {
  return new Failure("with.destination must be the file's own path, and not a directory to copy it into");
}
