import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { OwnedRun } from '../drive/owned-run.ts';

const files = new WeakMap<OwnedRun, string>();

/**
 * `WEBHOOK_PAYLOAD_FILE`, for a payload of any size. It may hold a secret, so it lies outside the home, and only while
 * this process drives the run.
 */
export function payloadFileVariable(run: OwnedRun): [string, string][] {
  const payload = run.environment.scope.variables.get('WEBHOOK_PAYLOAD');
  if (payload === undefined) return [];
  let path = files.get(run);
  if (path === undefined || !existsSync(path)) {
    path = run.engine.keeper.current().privatePath('webhook-payload.json');
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, payload, { mode: 0o400, flag: 'wx' });
    files.set(run, path);
  }
  return [['WEBHOOK_PAYLOAD_FILE', path]];
}

export function removePayloadFile(run: OwnedRun): void {
  const path = files.get(run);
  if (path !== undefined) rmSync(path, { force: true });
}
