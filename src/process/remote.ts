import { spawn } from 'node:child_process';
import { endProcesses, KILL, type StopRequest } from './end-processes.ts';
import { isAlive, type ProcessId } from './identity.ts';
import type { Command, Remote } from './launch.ts';
import { thisSystem } from './operating-system.ts';

const POLL_MS = 20;
/** A container engine that does not answer must not hold up a stop for ever. */
const GIVE_UP_MS = 30_000;

/** Ends a launch's command and all that it started, and returns when they are gone. */
export async function endCommand(
  { process: leader, remote }: { readonly process?: ProcessId; readonly remote?: Remote },
  mark: string,
  request: StopRequest,
  system = thisSystem,
): Promise<void> {
  if (!remote) return endProcesses(leader, mark, request, system);
  const { clock, processes } = system;
  if (request.graceMs > 0) {
    // The client is left alone meanwhile, so that it passes on what the command prints as it ends.
    await signalRemote(remote, request.signal);
    const deadline = clock.steady() + request.graceMs;
    while (leader && isAlive(leader, processes) && clock.steady() < deadline) await clock.sleep(POLL_MS);
  }
  // The client goes first, or it might start the command after the kill.
  await endProcesses(leader, mark, KILL, system);
  await signalRemote(remote, KILL.signal);
}

/** Whether the signal could be sent. */
async function signalRemote({ signal: commands, env }: Remote, signal: string): Promise<boolean> {
  const name = signal.replace(/^SIG/, '');
  for (const { program, args } of commands) if (await succeeds({ program, args: [...args, name] }, env)) return true;
  return false;
}

export async function cleanUpRemote({ cleanUp, env }: Remote): Promise<void> {
  for (const command of cleanUp) await succeeds(command, env);
}

function succeeds({ program, args }: Command, env: Remote['env']): Promise<boolean> {
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(GIVE_UP_MS);
    spawn(program, args, { env, signal, cwd: '/', stdio: 'ignore', detached: true, killSignal: 'SIGKILL' })
      .on('error', () => resolve(false))
      .on('exit', (code) => resolve(code === 0));
  });
}
