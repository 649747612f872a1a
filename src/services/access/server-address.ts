import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '../../process/identity.ts';
import type { Engine } from '../../runtime/context/engine.ts';

function noteFile({ host }: Engine): string {
  return join(host.settings.paths.data, 'server-address');
}

/** A server's port may come from a flag, so other commands cannot work it out from the settings. */
export function noteServerUrl(engine: Engine, url: string): void {
  writeFileSync(noteFile(engine), `${engine.id}\n${url}\n`, { mode: 0o600 });
}

/** The URL of the server that last started on this home, if it is still up. */
export function runningServerUrl(engine: Engine): string | undefined {
  try {
    const [owner, url] = readFileSync(noteFile(engine), 'utf8').split('\n');
    return isAlive(owner) ? url : undefined;
  } catch {
    return undefined;
  }
}
