import type { Engine } from '../runtime/context/engine.ts';
import { findRun } from '../services/runs/read-runs.ts';
import { interruptRun, type StartedRun } from '../services/runs/start.ts';
import { Failure, messageOf } from '../values/failure.ts';
import { runLabel, shortName } from '../workflow/full-name.ts';
import type { Invocation } from './invocation.ts';
import { isTerminal } from './print/colour.ts';
import { LiveActivity } from './print/live-activity.ts';
import { showRun } from './show-run.ts';
import { onStopSignal } from './signals.ts';

/** Stops a run that this process is not driving. Its machine may be down, so a second signal stops waiting for it. */
function stopElsewhere(call: Invocation, engine: Engine, run: StartedRun): void {
  onStopSignal(() => process.exit(1));
  Promise.all([import('../services/runs/stop.ts'), findRun(engine, run)])
    .then(([{ stopRun }, row]) => stopRun(engine, row, call.actor))
    .catch((error) => call.log('error', `the run could not be stopped: ${messageOf(error)}`));
}

/** Drives the run that `begin` starts, if any, until it ends or needs a person. Prints its tree, and returns the exit code. */
export async function runInForeground(
  call: Invocation,
  begin: (engine: Engine) => Promise<StartedRun | undefined>,
): Promise<number> {
  const isLive = !call.isQuiet && isTerminal(process.stderr) && !process.env.DISABLE_PROGRESS;
  const display = isLive ? new (await import('./print/progress.ts')).Progress() : undefined;
  const observer = new LiveActivity(display ?? { log: call.logEntry }, display?.note.bind(display) ?? call.logEntry);
  const engine = await call.openEngine(observer);
  for (const message of engine.host.settings.notices) observer.log({ at: Date.now(), level: 'warn', message });

  let run: StartedRun | undefined;
  let isStaying = false;
  onStopSignal((signal) => {
    const key = run?.key ?? engine.drivers.keys().next().value;
    if (key === undefined) process.exit(1);
    if (run && (!run.rested || isStaying) && !engine.drivers.has(key)) stopElsewhere(call, engine, run);
    else interruptRun(engine, key, signal);
  });
  try {
    run = await begin(engine);
    if (run) await (run.rested ?? (await import('./follow-elsewhere.ts')).followElsewhere(engine, run.key));
    isStaying = run?.waitsForLimit?.() ?? false;
    if (run && isStaying) await (await import('./stay.ts')).stay(engine, call, run.key);
  } finally {
    observer.close();
    display?.close();
  }
  if (!run) return 0;
  if (run.isLost?.()) {
    throw new Failure(
      `this process lost run ${runLabel(run)} before it had finished. Unless a scheduler or worker has taken it ` +
        `over, go on with: reprise retry --run-id ${run.id} ${run.name}`,
    );
  }

  const row = await findRun(engine, run);
  if (!call.isQuiet) await showRun(call, engine, row);
  // A script with a wrong key must not take this for a run that has reached its review.
  if (row.lostLogin) return 1;
  if (row.error === undefined) return 0;
  if (call.isQuiet || isLive) return 1;
  throw new Failure(`failed to execute the dag-run ${shortName(row.name)} (dag-run ID: ${row.id}): ${row.error}`);
}
