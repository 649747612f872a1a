import type { RunRef } from '../../run/events.ts';
import type { RunRequest } from '../../runtime/create/new-run.ts';
import { pinDefinition } from '../../runtime/definition/pin.ts';
import { actorOf, RUN, RUN_ANY_TEXT } from '../../services/access/roles.ts';
import { enqueueAfter } from '../../services/runs/enqueue-after.ts';
import { findRun } from '../../services/runs/read-runs.ts';
import { isSchedulerUp } from '../../services/runs/resume.ts';
import { checkAtRest, retryRun } from '../../services/runs/retry.ts';
import { startRun } from '../../services/runs/start.ts';
import { stopRun } from '../../services/runs/stop.ts';
import { pinText, requestOf } from '../../services/workflows/submit.ts';
import { Refusal } from '../../values/failure.ts';
import { blameField } from '../errors.ts';
import { runAt, workflowNamed } from '../find.ts';
import { type Call, type Fields, requireAccess } from '../tool.ts';
import type { ExecuteInput } from './input.ts';

export interface ActionResult {
  /** The root run. */
  readonly run: RunRef;
  /** Set by a decision. */
  readonly decided?: string;
  readonly fields?: Fields;
}

export async function start(call: Call, input: ExecuteInput): Promise<ActionResult> {
  const run = await startRun(call.engine, submitted(call, input));
  call.keep(run);
  return { run };
}

export async function enqueue(call: Call, input: ExecuteInput): Promise<ActionResult> {
  const run = await enqueueAfter(call.engine, submitted(call, input), input.after);
  if (run.startsItself || (await isSchedulerUp(call.engine))) return { run };
  return { run, fields: { warning: 'no scheduler is running, so the run stays queued until one is started' } };
}

export async function retry(call: Call, input: ExecuteInput): Promise<ActionResult> {
  requireAccess(call, RUN);
  const run = await runAt(call.engine, input);
  checkAtRest(run);
  const options = { step: input.stepName, downstream: input.includeDownstream, actor: actorOf(call.caller) };
  const retried = await blameField('stepName', ['not-found', 'invalid'], () => retryRun(call.engine, run, options));
  if (retried !== 'queued') call.keep(retried);
  return { run };
}

export async function stop(call: Call, { name, dagRunId }: ExecuteInput): Promise<ActionResult> {
  requireAccess(call, RUN);
  const run = await findRun(call.engine, { name, id: dagRunId });
  const stopping = await stopRun(call.engine, run, actorOf(call.caller));
  if (!stopping.wasLive) throw new Refusal('conflict', `run ${name}:${dagRunId} is not running: it has finished`);
  call.keep(stopping);
  return { run };
}

function submitted(call: Call, input: ExecuteInput): RunRequest {
  const { host } = call.engine;
  const { name, spec, params } = input;
  requireAccess(call, spec === undefined ? RUN : RUN_ANY_TEXT);
  return requestOf({
    ...input,
    loaded: spec === undefined ? pinDefinition(workflowNamed(host, name).path, host) : pinText(host, spec, name),
    actor: actorOf(call.caller),
    params: typeof params === 'object' ? JSON.stringify(params) : params,
  });
}
