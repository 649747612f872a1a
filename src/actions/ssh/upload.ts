import { randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { lstat, readdir, readlink, stat } from 'node:fs/promises';
import { dirname, isAbsolute, join, posix, relative } from 'node:path';
import { Failure } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import { ifPresent, isWithin, physicalPath, resolvePath } from '../paths.ts';
import type { TransferInputs } from './actions.ts';
import { SshClient } from './client.ts';
import { notAFilePath, remotePath, runBatch, sftpCommand } from './sftp.ts';

const CLEAN_UP_MS = 5000;

interface Entry {
  readonly from: string;
  readonly to: string;
  readonly stats: Stats;
}

interface Command {
  readonly line: string;
  /** What it leaves on the server if it does not finish. */
  readonly temporary?: string;
  /** What to print once it has succeeded. */
  readonly report?: string;
}

export async function upload(inputs: TransferInputs, attempt: Attempt): Promise<void> {
  const from = resolvePath(inputs.source, attempt);
  const to = remotePath(inputs.destination);
  const stats = await ifPresent(stat(from));
  if (!stats) throw new Failure(`failed to stat source: ${from} does not exist`);
  if (!stats.isFile() && !stats.isDirectory()) throw new Failure(`${from} is neither a file nor a directory`);
  if (stats.isFile() && (to === '.' || inputs.destination.endsWith('/'))) throw notAFilePath();
  const commands = parentsOf(to).map(makeDirectory);
  for await (const command of commandsFor({ from, to, stats }, from, attempt)) commands.push(command);

  const client = new SshClient(inputs, attempt);
  let current: Command | undefined;
  const advance = (index: number): void => {
    if (current?.report) attempt.stdout(current.report);
    current = commands[index];
  };
  try {
    const lines = commands.map(({ line }) => line);
    await runBatch(client, lines, { signal: attempt.signal, onCommand: advance });
    advance(commands.length);
  } catch (error) {
    if (current?.temporary) {
      const removal = [sftpCommand('rm', current.temporary)];
      // The server may be out of reach, and the first error is the one to report.
      await runBatch(client, removal, { signal: AbortSignal.timeout(CLEAN_UP_MS) }).catch(() => {});
    }
    throw error;
  }
}

async function* commandsFor({ from, to, stats }: Entry, source: string, attempt: Attempt): AsyncGenerator<Command> {
  if (stats.isFile() || stats.isSymbolicLink()) {
    const temporary = posix.join(posix.dirname(to), `.reprise-${randomUUID()}.tmp`);
    const report = `Uploaded ${from} (${stats.size} bytes) to ${to}\n`;
    const line = stats.isFile()
      ? sftpCommand('put -p', from, temporary)
      : sftpCommand('ln -s', await targetWithin(source, from), temporary);
    yield { line, temporary };
    yield { line: sftpCommand('rename', temporary, to), temporary, report };
  } else if (stats.isDirectory()) {
    yield* makeDirectoryLike(to, stats);
    // Entering it fails if it could not be made. With no path, `cd` goes back to the login directory.
    yield { line: sftpCommand('cd', to) };
    yield { line: 'cd' };
    for (const name of (await readdir(from)).sort()) {
      const path = join(from, name);
      yield* commandsFor({ from: path, to: posix.join(to, name), stats: await lstat(path) }, source, attempt);
    }
  } else attempt.notice(`skipped ${from}: not a regular file`);
}

/** A link that leads out of the source would name some other file on the server, or none. */
async function targetWithin(source: string, link: string): Promise<string> {
  const target = await readlink(link);
  const climbsOut = join(relative(source, dirname(link)), target).split('/')[0] === '..';
  if (isAbsolute(target) || climbsOut || !isWithin(await physicalPath(source), await physicalPath(link))) {
    throw new Failure(
      `cannot upload ${link}: it is a link to ${target}, and only a relative link within the source means the same on ` +
        'the server. Upload a copy made with cp -RL, or an archive made with tar',
    );
  }
  return target;
}

function makeDirectory(path: string): Command {
  return { line: sftpCommand('-mkdir', path) };
}

/** A directory that exists keeps its mode: `rename -l` never replaces anything. */
function makeDirectoryLike(path: string, { mode }: Stats): Command[] {
  const permissions = (mode & 0o777) | 0o700;
  const temporary = posix.join(posix.dirname(path), `.reprise-${randomUUID()}.dir`);
  return [
    sftpCommand('-mkdir', temporary),
    sftpCommand(`-chmod ${permissions.toString(8)}`, temporary),
    sftpCommand('-rename -l', temporary, path),
    sftpCommand('-rmdir', temporary),
    sftpCommand('-mkdir', path),
  ].map((line) => ({ line }));
}

/** The outermost first. */
function parentsOf(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === '.' || parent === '/' ? [] : [...parentsOf(parent), parent];
}
