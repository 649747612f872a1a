import { carrierOf } from '../../../run/trace/context.ts';
import { ItemTaken } from '../../../store/items.ts';
import { Failure } from '../../../values/failure.ts';
import type { JsonObject } from '../../../values/json.ts';
import { resolveText } from '../../../values/resolve.ts';
import type { Variables } from '../../../values/scope.ts';
import { maskText } from '../../../values/secrets.ts';
import type { ChildBody } from '../../../workflow/step.ts';
import type { ChildCall, StepAttempt } from '../../context/step-attempt.ts';
import { runToFollow } from '../../create/after.ts';
import { enqueueRun } from '../../create/enqueue.ts';
import { findChild } from '../../definition/pin.ts';
import { handOnFrozenDotenv } from '../../environment/frozen-dotenv.ts';
import type { Journal } from '../../journal/journal.ts';
import type { BodyResult } from '../body.ts';
import { childId } from './child-id.ts';

/** Queues runs that have no parent. Their ids are derived, so doing this again after a crash queues nothing twice. */
export async function enqueueChildren(
  body: ChildBody,
  calls: readonly ChildCall[],
  attempt: StepAttempt,
): Promise<BodyResult> {
  const { work, context, streams, signal } = attempt;
  const { engine, journal } = work.run;
  const queue = body.queue && (await resolveText(body.queue, context.scope));
  for (const call of calls) refuseSecrets(call, queue, journal.secrets);
  const targets = calls.map((call) => ({ call, loaded: findChild(journal.loaded, call.workflow, engine.host) }));
  const runs: JsonObject[] = [];
  for (const { call, loaded } of targets) {
    signal.throwIfAborted();
    const id = childId(attempt, call);
    const existing = await engine.store.findRun(loaded.name, id);
    const request = {
      loaded,
      id,
      params: call.params,
      variables: call.variables,
      selector: call.selector,
      queue,
      title: call.about?.title,
      item: call.about?.item,
      after: existing ? undefined : await runToFollow(engine, call.about?.after, journal.state.origin),
      // Each pass over a backlog would pay for a failing item again, and undo a person's stop or rejection.
      isOncePerItem: true,
      trigger: 'subdag' as const,
      actor: work.state.origin.actor,
      traceCarrier: carrierOf(work.state, work.operation.number),
    };
    const prepare = async (run: Journal): Promise<void> => {
      await engine.cluster?.place(attempt, call, run);
      handOnFrozenDotenv(work.run, run.state.origin);
    };
    const row = existing ?? (await enqueueRun(engine, request, prepare).catch(ItemTaken.orThrow));
    if (row instanceof ItemTaken) {
      runs.push({ name: row.holder.name, dagRunId: row.holder.id, status: row.holder.status, alreadyExists: true });
      continue;
    }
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
  if (body.after) await engine.startNext?.();
  streams.write('stdout', `${JSON.stringify(report, null, 2)}\n`);
  return {};
}

/** A queued run does not know its caller's secrets, so it could neither mask one nor get it back. */
function refuseSecrets(
  { workflow, params, variables, about }: ChildCall,
  queue: string | undefined,
  secrets: Variables,
): void {
  const stored = [
    ...params.values.flatMap(({ name, value }) => [name ?? '', value]),
    variables?.ITEM ?? '',
    queue ?? '',
    about?.title ?? '',
    about?.item ?? '',
  ];
  if (stored.every((text) => maskText(text, secrets) === text)) return;
  throw new Failure(
    `a secret cannot be a param of a queued run, nor its title, item or queue, which would store it; declare it under the secrets of "${workflow}"`,
  );
}
