import type { OwnedRun } from '../context/owned-run.ts';

const paths = new WeakMap<OwnedRun, string>();

/**
 * `WEBHOOK_PAYLOAD_FILE`, for a payload of any size. It may hold a secret, so it lies outside the home, and only while
 * this process drives the run.
 */
export function payloadFileVariable(run: OwnedRun): [string, string][] {
  const payload = run.environment.scope.variables.get('WEBHOOK_PAYLOAD');
  if (payload === undefined) return [];
  let path = paths.get(run);
  if (path === undefined || !run.engine.files.exists(path)) {
    path = run.engine.launcher.privatePath('webhook-payload.json');
    run.engine.files.replace(path, payload, { mode: 0o400, flush: false });
    paths.set(run, path);
  }
  return [['WEBHOOK_PAYLOAD_FILE', path]];
}

export function removePayloadFile(run: OwnedRun): void {
  const path = paths.get(run);
  if (path !== undefined) run.engine.files.remove(path);
}
