import { statSync, writeFile, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Every process of a sandbox has this variable, and so has the one outside it that started it. */
export const SANDBOX_VARIABLE = '_REPRISE_SANDBOX';

const RENEW_MS = 10_000;
/** Long enough for a keeper that is slow, or that has died and left its sandboxes to the next engine. */
const LAPSE_MS = 24 * 3600_000;

function noteFile(dataDir: string): string {
  return join(dataDir, 'sandbox-in-use');
}

/** Tells the home's server to find out who its local callers are, which is too slow to do always. Returns how to stop. */
export function announceSandbox(dataDir: string): () => void {
  writeFileSync(noteFile(dataDir), '');
  const timer = setInterval(() => writeFile(noteFile(dataDir), '', () => {}), RENEW_MS);
  return (): void => clearInterval(timer);
}

export function mayHaveSandboxes(dataDir: string): boolean {
  const noted = statSync(noteFile(dataDir), { throwIfNoEntry: false });
  return noted !== undefined && Date.now() - noted.mtimeMs < LAPSE_MS;
}
