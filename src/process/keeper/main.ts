// The keeper: a small process, one for each engine, that is the parent of every step. It outlives its engine, so a
// step's output, timeout and exit status never depend on the engine being alive.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { identify } from '../identity.ts';
import { type Order, onMessages, type Reply, type Request } from '../protocol.ts';
import { drainedPath } from '../spool.ts';
import { removeFiles } from './files.ts';
import { KeptLaunch } from './kept-launch.ts';
import { openSystem } from './system.ts';

const [privateDir = ''] = process.argv.slice(2);
const context = { id: identify(process.pid), privateDir, ...openSystem(privateDir) };
const launches = new Map<string, KeptLaunch>();
/** The path of the file that says no more launches will come. A keeper that never got an order just exits. */
let drained: string | undefined;

/** Cleaners of the temporary directory may take it from under a keeper that lives for weeks. */
function ensurePrivateDir(): void {
  if (existsSync(privateDir)) return;
  try {
    mkdirSync(privateDir, { mode: 0o700 });
  } catch {
    // The launch reports the first file that it cannot create there.
  }
}

async function launch(order: Order): Promise<void> {
  drained ??= drainedPath(order.keepersDir, context.id);
  ensurePrivateDir();
  const kept = new KeptLaunch(order, context);
  launches.set(order.key, kept);
  const result = await kept.run();
  launches.delete(order.key);
  send({ key: order.key, result });
  // The next step need not wait for this.
  removeFiles(order);
}

function send(reply: Reply): void {
  process.stdout.write(`${JSON.stringify(reply)}\n`);
}

/** No engine will adopt anything, so the `drained` file is not written: it would appear after the CLI had exited. */
function dismiss(key: string): void {
  drained = undefined;
  send({ key });
}

function noteDrained(): void {
  if (!drained) return;
  try {
    mkdirSync(dirname(drained), { recursive: true, mode: 0o700 });
    writeFileSync(drained, '');
  } catch {
    // Without the note, a later engine waits until this process has gone.
  }
}

// Done now, while the engine is still loading.
ensurePrivateDir();
onMessages<Request>(process.stdin, (request) => {
  if ('launch' in request) void launch(request.launch);
  else if ('dismiss' in request) dismiss(request.dismiss);
  else launches.get(request.stop)?.stop(request.how);
});
process.stdin.on('close', noteDrained).on('error', () => {});
process.stdout.on('error', () => {});
// A signal meant for the engine, or for everything that a terminal or a service started, must not end the steps.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
process.on('exit', () => {
  rmSync(privateDir, { recursive: true, force: true });
  if (drained) rmSync(drained, { force: true });
});
