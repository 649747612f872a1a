import { RUN, RUN_ANY_TEXT } from '../../engine/access/needs.ts';
import { actorOf } from '../../engine/access/roles.ts';
import { findRun } from '../../engine/requests/find-run.ts';
import { isSchedulerUp } from '../../engine/requests/resume.ts';
import { checkAtRest, retryRun } from '../../engine/requests/retry.ts';
import { stopRun } from '../../engine/requests/stop.ts';
import { pinStored, pinText, type Submission, submitToQueue, submitToStart } from '../../engine/requests/submit.ts';
import type { RunRef } from '../../run/events.ts';
import { Refusal } from '../../values/failure.ts';
import { type Call, demand } from '../call.ts';
import { blaming } from '../errors.ts';
import { runAt, workflowNamed } from '../find.ts';
import type { Fields } from '../tool.ts';
import type { ExecuteInput } from './input.ts';

export interface Done {
  /** The root run. */
  readonly run: RunRef;
  /** Set by a decision. */
  readonly decided?: string;
  readonly fields?: Fields;
}

export async function start(call: Call, input: ExecuteInput): Promise<Done> {
  const run = await submitToStart(call.engine, submissionOf(call, input));
  call.keep(run);
  return { run };
}

export async function enqueue(call: Call, input: ExecuteInput): Promise<Done> {
  const run = await submitToQueue(call.engine, submissionOf(call, input));
  if (await isSchedulerUp(call.engine)) return { run };
  return { run, fields: { warning: 'no scheduler is running, so the run stays queued until one is started' } };
}

export async function retry(call: Call, input: ExecuteInput): Promise<Done> {
  demand(call, RUN);
  const run = await runAt(call.engine, input);
  checkAtRest(run);
  const options = { step: input.stepName, downstream: input.includeDownstream, actor: actorOf(call.caller) };
  const retried = await blaming('stepName', ['not-found', 'invalid'], () => retryRun(call.engine, run, options));
  if (retried !== 'queued') call.keep(retried);
  return { run };
}

export async function stop(call: Call, { name, dagRunId }: ExecuteInput): Promise<Done> {
  demand(call, RUN);
  const run = await findRun(call.engine, { name, id: dagRunId });
  const stopping = await stopRun(call.engine, run, actorOf(call.caller));
  if (!stopping.wasLive) throw new Refusal('conflict', `run ${name}:${dagRunId} is not running: it has finished`);
  call.keep(stopping);
  return { run };
}

function submissionOf(call: Call, input: ExecuteInput): Submission {
  const { host } = call.engine;
  const { name, spec, params } = input;
  demand(call, spec === undefined ? RUN : RUN_ANY_TEXT);
  return {
    ...input,
    located: spec === undefined ? pinStored(host, workflowNamed(host, name).fileName) : pinText(host, spec, name),
    actor: actorOf(call.caller),
    params: typeof params === 'object' ? JSON.stringify(params) : params,
  };
}
