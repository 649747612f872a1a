import { Failure } from '../../../values/failure.ts';
import type { JsonObject } from '../../../values/json.ts';
import { resolveText } from '../../../values/resolve.ts';
import type { Variables } from '../../../values/scope.ts';
import { maskText } from '../../../values/secrets.ts';
import type { ChildBody } from '../../../workflow/step.ts';
import type { Journal } from '../../journal/journal.ts';
import { enqueueRun } from '../../requests/enqueue.ts';
import type { BodyResult, StepAttempt } from '../body.ts';
import { childId } from './child-id.ts';
import { type ChildCall, findCallable } from './run-child.ts';

/** Queues runs that have no parent. Their ids are derived, so doing this again after a crash queues nothing twice. */
export async function enqueueChildren(
  body: ChildBody,
  calls: readonly ChildCall[],
  attempt: StepAttempt,
): Promise<BodyResult> {
  const { work, place, streams, signal } = attempt;
  const { engine, journal } = work.run;
  const queue = body.queue && (await resolveText(body.queue, place.scope));
  for (const call of calls) refuseSecrets(call, queue, journal.secrets);
  const targets = calls.map((call) => ({ call, located: findCallable(attempt, call.workflow) }));
  const runs: JsonObject[] = [];
  for (const { call, located } of targets) {
    signal.throwIfAborted();
    const id = childId(attempt, call);
    const existing = await engine.store.findRun(located.workflow.name, id);
    const request = {
      located,
      id,
      params: call.params,
      variables: call.variables,
      selector: call.selector,
      queue,
      trigger: 'subdag' as const,
      actor: work.state.origin.actor,
    };
    const bind = async (run: Journal): Promise<void> =>
      (await import('./place-child.ts')).placeQueued(attempt, call, run);
    const row = existing ?? (await enqueueRun(engine, request, engine.site && bind));
    const { name, params, status } = row;
    runs.push({
      name,
      dagRunId: id,
      ...(params && { params }),
      queue: row.queue,
      status,
      ...(existing && { alreadyExists: true }),
    });
  }
  const report = body.parallel
    ? { summary: { total: runs.length, queued: runs.filter((run) => !run.alreadyExists).length }, runs }
    : runs[0];
  streams.write('stdout', `${JSON.stringify(report, null, 2)}\n`);
  return {};
}

/** A queued run does not know its caller's secrets, so it could neither mask one nor get it back. */
function refuseSecrets(
  { workflow, params, variables }: ChildCall,
  queue: string | undefined,
  secrets: Variables,
): void {
  const stored = [
    ...params.values.flatMap(({ name, value }) => [name ?? '', value]),
    variables?.ITEM ?? '',
    queue ?? '',
  ];
  if (stored.every((text) => maskText(text, secrets) === text)) return;
  throw new Failure(
    `a secret cannot be a param of a queued run, nor its item or queue, which would store it; declare it under the secrets of "${workflow}"`,
  );
}
