// Finding out who a local caller is takes too long to do always, so a sandbox makes itself known to the servers.
import { randomUUID } from 'node:crypto';
import { readFileSync, statSync, writeFile, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { unlessMissing } from '../files.ts';

/** Every process of a sandbox has this variable, and so has the one outside it that started it. */
export const SANDBOX_VARIABLE = '_REPRISE_SANDBOX';

const RENEW_MS = 10_000;
/** Long enough for a keeper that is slow, or that has died and left its sandboxes to the next engine. */
const LAPSE_MS = 24 * 3600_000;

function noteFile(dataDir: string): string {
  return join(dataDir, 'sandbox-in-use');
}

function beaconPrefix(): string {
  return `reprise-sandbox-${process.getuid?.()}-`;
}

/** Tells the server of this home, in a way that outlasts the keeper. Returns how to stop. */
export function announceInHome(dataDir: string): () => void {
  writeFileSync(noteFile(dataDir), '');
  const timer = setInterval(() => writeFile(noteFile(dataDir), '', () => {}), RENEW_MS);
  return (): void => clearInterval(timer);
}

/** Tells the servers of the user's other homes, by the name of an abstract socket, which Linux lists. Returns how to stop. */
export function announceOnMachine(): () => void {
  const beacon = createServer((caller) => caller.destroy());
  beacon.on('error', () => {}).listen(`\0${beaconPrefix()}${randomUUID()}`);
  return (): void => void beacon.close();
}

export function mayHaveSandboxes(dataDir: string): boolean {
  const noted = statSync(noteFile(dataDir), { throwIfNoEntry: false });
  if (noted && Date.now() - noted.mtimeMs < LAPSE_MS) return true;
  return unlessMissing(() => readFileSync('/proc/net/unix', 'utf8'))?.includes(` @${beaconPrefix()}`) ?? false;
}
