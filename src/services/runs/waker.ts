// With no scheduler, one background process waits for all the resting runs that were left in the same environment, since
// a run needs that environment's logins when it wakes. It is handed a run through a file in a directory of its own.
import { createHash } from 'node:crypto';
import { rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '../../process/identity.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { logError } from './background.ts';
import { wakeWhenDue } from './resume.ts';

const POLL_MS = 500;
/** A shell changes these from one command to the next. */
const INCIDENTAL = ['_', 'PWD', 'OLDPWD', 'SHLVL'];

/** Hands the run to a waker that is up, or else makes this process one until no run is left to wait for. */
export async function joinWaker(engine: Engine, key: string): Promise<void> {
  const { files, host, processes } = engine;
  const wakers = join(host.settings.paths.data, 'wakers');
  const prefix = `${environmentHash(engine)}.`;
  for (const name of files.list(wakers)) {
    if (!isAlive(name.slice(prefix.length), processes)) await files.removeTree(join(wakers, name));
    else if (name.startsWith(prefix) && handOver(join(wakers, name), key)) return;
  }
  const inbox = join(wakers, prefix + engine.id);
  files.makeDir(inbox);
  handOver(inbox, key);
  await serve(engine, inbox);
}

async function serve(engine: Engine, inbox: string): Promise<void> {
  const { files, clock } = engine;
  let waiting = 0;
  do {
    for (const key of files.list(inbox)) {
      files.remove(join(inbox, key));
      waiting += 1;
      void wakeWhenDue(engine, key)
        .catch((error) => logError(engine, error, 'a run could not be woken'))
        .finally(() => {
          waiting -= 1;
        });
    }
    await clock.sleep(POLL_MS);
  } while (waiting > 0 || !close(inbox));
}

/** False if the waker has just closed. */
function handOver(inbox: string, key: string): boolean {
  try {
    writeFileSync(join(inbox, key), '');
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return false;
    throw error;
  }
}

/** Only an empty directory can be removed, so a run is either refused or seen. False if one has just come. */
function close(inbox: string): boolean {
  try {
    rmdirSync(inbox);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ENOTEMPTY';
  }
}

function environmentHash({ host, program }: Engine): string {
  const variables = [...host.variables].filter(([name]) => !INCIDENTAL.includes(name)).sort();
  const text = JSON.stringify([program.entry, program.build, variables]);
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}
