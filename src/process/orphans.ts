import { join } from 'node:path';
import { KILL } from './end-processes.ts';
import type { Files } from './files.ts';
import { isAlive } from './identity.ts';
import type { LaunchRef } from './launcher.ts';
import type { OperatingSystem } from './operating-system.ts';
import { endCommand } from './remote.ts';
import { SpoolReader } from './spool.ts';

// A keeper ends its steps when their lease runs out. A step whose engine and keeper have both died is an orphan, and
// would go on while another machine takes its run. So each launch under a lease is listed where workers can find it.

type LaunchName = Pick<LaunchRef, 'keeper' | 'key'>;

interface ListedLaunch extends LaunchName {
  readonly mark: string;
  readonly spool: string;
}

/** There is a list for each `home`, since a process cannot tell whether a keeper in another container is alive. */
export function launchListDir(dataDir: string, home: string): string {
  return join(dataDir, 'keepers', home);
}

export function listLaunch(files: Files, dir: string, launch: ListedLaunch): void {
  try {
    files.replace(pathOf(dir, launch), JSON.stringify(launch), { flush: false });
  } catch {
    // The keeper writes to the same disk, and reports the fault.
  }
}

export function unlistLaunch(files: Files, dir: string, launch: LaunchName): void {
  files.remove(pathOf(dir, launch));
}

/** Kills the steps whose keeper has died. Their exit status is lost, so whoever takes their runs would do the same. */
export async function endOrphans(system: OperatingSystem, dir: string): Promise<void> {
  const { files, processes } = system;
  const endIfOrphan = async (name: string): Promise<void> => {
    const text = files.read(join(dir, name))?.toString();
    const launch: ListedLaunch | undefined = text ? JSON.parse(text) : undefined;
    if (!launch || isAlive(launch.keeper, processes)) return;
    const entry = new SpoolReader(files, launch.spool).entry(launch.key);
    // What a finished step left running is left alone.
    if (entry && !entry.result) await endCommand(entry, launch.mark, KILL, system);
    unlistLaunch(files, dir, launch);
  };
  const names = files.list(dir).filter((name) => name.endsWith('.json'));
  await Promise.all(names.map(endIfOrphan));
}

function pathOf(dir: string, { keeper, key }: LaunchName): string {
  return join(dir, `${keeper}.${key}.json`);
}
