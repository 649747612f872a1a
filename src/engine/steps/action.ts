import { statSync } from 'node:fs';
import type { Action, Attempt, ChildResult } from '../../actions/action.ts';
import { catalog } from '../../actions/catalog.ts';
import type { LaunchResult } from '../../process/launch.ts';
import { earlierConversation } from '../../run/ledger.ts';
import { pushBackOf } from '../../run/push-back-context.ts';
import { Failure } from '../../values/failure.ts';
import type { Json, JsonObject } from '../../values/json.ts';
import { publishValues } from '../../values/outputs/publish.ts';
import { resolveJson } from '../../values/resolve.ts';
import type { Scope } from '../../values/scope.ts';
import { maskText } from '../../values/secrets.ts';
import type { ActionBody } from '../../workflow/step.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import { findChild } from '../definition/pin.ts';
import type { BodyResult, StepAttempt } from './body.ts';
import { WorkMeter } from './meter.ts';

export async function runAction(body: ActionBody, attempt: StepAttempt): Promise<BodyResult> {
  const action = catalog.get(body.action);
  if (!action) throw new Failure(`unknown action "${body.action}"`);
  const { work, place } = attempt;
  if (work.isAdopted && !mayReplay(action, body, attempt)) {
    throw new Failure(
      `interrupted: the engine went down during ${action.name}, which may or may not have taken effect`,
    );
  }
  const inputs = await resolveInputs(action, body.inputs, place.scope);
  const act = (): ReturnType<Action['run']> => action.run(inputs, attemptFor(attempt));
  const acting = action.name === 'harness.run' ? (await import('./agent-work.ts')).asAgentWork(attempt, act) : act();
  const { outputs, exportsOutputs = false, memory } = (await acting) ?? {};
  return { published: outputs && publishValues(outputs, exportsOutputs), memory };
}

function mayReplay({ replayable = false }: Action, { inputs }: ActionBody, { streams }: StepAttempt): boolean {
  if (typeof replayable === 'boolean') return replayable;
  return replayable(inputs, Boolean(statSync(streams.logs.stdout, { throwIfNoEntry: false })?.size));
}

export async function resolveInputs(action: Action, inputs: JsonObject, scope: Scope): Promise<JsonObject> {
  const literal = action.literalInputs?.(inputs) ?? [];
  const entries = Object.entries(inputs).map(async ([key, value]) => {
    const options = { unresolved: action.unresolved, emptyParams: action.promptInputs?.includes(key) };
    return [key, literal.includes(key) ? value : await resolveJson(value, scope, options)];
  });
  return Object.fromEntries(await Promise.all(entries));
}

/** The attempt as an action sees it. */
export function attemptFor(attempt: StepAttempt): Attempt {
  const { work, step, place, streams, signal, deadline } = attempt;
  const { run, state, node } = work;
  const { name, id, root, scheduledAt, places } = state.origin;
  const attemptStartedAt = state.attempt?.startedAt ?? state.createdAt;
  return {
    ...place,
    step,
    signal,
    run: { name, id, rootName: root?.name ?? name, attemptStartedAt, scheduledAt, artifactsDir: places.artifactsDir },
    hostVariables: run.environment.host,
    feedback: pushBackOf(state, node, run.caller)?.feedback,
    memories: {
      own: node.previous?.memory,
      stored: async (): Promise<Json[]> => work.state.memories,
      inherited: node.dependencies.flatMap(({ pass }) =>
        pass.result?.memory === undefined ? [] : [pass.result.memory],
      ),
    },
    keyValues: run.engine.store.keyValues,
    meter: new WorkMeter(work),
    earlierConversation: (provider): string | undefined =>
      earlierConversation(work.state, work.node, provider, work.operation.number),
    notice(message): void {
      streams.write('stderr', `${message}\n`);
      run.log.notice(`step "${node.id}": ${message}`);
    },
    stdout: (chunk): void => streams.write('stdout', chunk),
    stderr: (chunk): void => streams.write('stderr', chunk),
    mask: (text): string => maskText(text, run.journal.secrets),
    launch: (launch, options): Promise<LaunchResult> =>
      streams.launch(launch, {
        ...options,
        timeoutMs: Number.isFinite(deadline) ? deadline - work.driver.now() : undefined,
      }),
    findWorkflow: async (workflow): Promise<Workflow> =>
      findChild(run.journal.located, workflow, run.engine.host).workflow,
    async runChild(workflow, params, call): Promise<ChildResult> {
      const { runChild } = await import('./children/run-child.ts');
      const child = { workflow, params, call: `${work.operation.number}:${call}` };
      const result = await runChild(attempt, child);
      if (result.status !== 'waiting') return result;
      // An action cannot suspend, so nothing would carry the child on after a decision.
      await runChild({ ...attempt, signal: AbortSignal.abort() }, child);
      throw new Failure(`workflow "${result.name}" was stopped at an approval gate: a tool cannot wait for a person`);
    },
  };
}
