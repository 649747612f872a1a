import type { Engine } from '../runtime/context/engine.ts';
import { type DecideRequest, type DecisionOutcome, decide } from '../services/runs/decide.ts';
import { findRun } from '../services/runs/read-runs.ts';
import { untilFinished } from '../services/runs/stop.ts';
import { print, printError } from './print/output.ts';

/** Makes a decision, and says in one line what came of it. */
export async function decideAndReport(engine: Engine, request: DecideRequest): Promise<void> {
  const outcome = await decide(engine, request);
  if (outcome.warning) printError(`Warning: the run stays queued: ${outcome.warning}`);
  else if (request.verb === 'reject') await untilFinished(engine, (await findRun(engine, request.run)).key);
  print(outcomeLine(request, outcome));
}

function outcomeLine({ on, verb, step }: DecideRequest, { isRepeat, resume, target }: DecisionOutcome): string {
  if (verb === 'reject') return `Rejected step ${step}.`;
  if (isRepeat) {
    const what = verb === 'complete' ? 'completed' : `pushed back to ${target}`;
    return `Human task ${step} was already ${what}${resume === 'queued' ? '; DAG-run queued for resume' : ''}.`;
  }
  const subject = on === 'task' ? `human task ${step}` : `step ${step}`;
  const accepted = `${on === 'task' ? 'Completed' : 'Approved'} ${subject}`;
  const next = {
    queued: 'queued for resume',
    'already-queued': 'was already queued for resume',
    none: 'remains waiting',
  };
  return `${verb === 'complete' ? accepted : `Pushed back ${subject} to ${target}`}; DAG-run ${next[resume]}.`;
}
