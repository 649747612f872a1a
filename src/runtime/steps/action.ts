import type { Action, Attempt, ChildResult, LandResult } from '../../actions/action.ts';
import { catalog } from '../../actions/catalog.ts';
import type { LaunchResult } from '../../process/launch.ts';
import { briefingOf } from '../../run/checks.ts';
import { earlierConversation } from '../../run/ledger.ts';
import { withEnclosing } from '../../run/node.ts';
import { pushBackOf } from '../../run/push-back.ts';
import type { Operation } from '../../run/state.ts';
import { Failure } from '../../values/failure.ts';
import type { Json, JsonObject } from '../../values/json.ts';
import { publishValues } from '../../values/outputs/publish.ts';
import { resolveJson } from '../../values/resolve.ts';
import type { Scope } from '../../values/scope.ts';
import { maskText } from '../../values/secrets.ts';
import type { ActionBody } from '../../workflow/step.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import { sandboxOf } from '../context/sandbox.ts';
import type { StepAttempt } from '../context/step-attempt.ts';
import { findChild } from '../definition/pin.ts';
import { agentScope } from './agent-scope.ts';
import type { BodyResult } from './body.ts';
import { nearestFailedCheck } from './failed-check.ts';
import { WorkInbox } from './inbox.ts';
import { WorkLogins } from './logins.ts';
import { WorkMeter } from './meter.ts';
import { questionFileOf } from './question.ts';

export async function runAction(body: ActionBody, attempt: StepAttempt): Promise<BodyResult> {
  const action = catalog.get(body.action);
  if (!action) throw new Failure(`unknown action "${body.action}"`);
  const { work, context } = attempt;
  if (work.isAdopted && !mayReplay(action, body, attempt)) {
    throw new Failure(
      `interrupted: the engine went down during ${action.name}, which may or may not have taken effect`,
    );
  }
  const inputs = await resolveInputs(action, body.inputs, context.scope);
  const scope = body.isCodingAgent ? agentScope(attempt) : context.scope;
  const inbox = body.isCodingAgent ? new WorkInbox(work) : undefined;
  const lessons =
    body.isCodingAgent && work.run.environment.workspaceDir
      ? await (await import('./workspace/lessons.ts')).lessonsFor(work, context.cwd, String(inputs.prompt))
      : undefined;
  const act = async (): ReturnType<Action['run']> =>
    action.run(
      inputs,
      await inItsContainer({ ...attemptFor(attempt), scope, inbox, lessons, writtenInputs: body.inputs }, attempt),
    );
  const acting = body.isCodingAgent ? (await import('./agent-work.ts')).asAgentWork(attempt, act) : act();
  const { outputs, exportsOutputs = false, memory, answer } = (await acting) ?? {};
  attempt.streams.answer = answer;
  return { published: outputs && publishValues(outputs, exportsOutputs), memory, ...attempt.ending };
}

function mayReplay({ replayable = false }: Action, { inputs }: ActionBody, { streams, work }: StepAttempt): boolean {
  if (typeof replayable === 'boolean') return replayable;
  return replayable(inputs, work.run.engine.files.size(streams.logs.stdout) > 0);
}

export async function resolveInputs(action: Action, inputs: JsonObject, scope: Scope): Promise<JsonObject> {
  const literal = action.literalInputs?.(inputs) ?? [];
  const entries = Object.entries(inputs).map(async ([key, value]) => {
    const options = { unresolved: action.unresolved, emptyParams: action.promptInputs?.includes(key) };
    return [key, literal.includes(key) ? value : await resolveJson(value, scope, options)];
  });
  return Object.fromEntries(await Promise.all(entries));
}

export function inItsContainer(attempt: Attempt, { step, work }: StepAttempt): Attempt | Promise<Attempt> {
  if (!step.container) return attempt;
  return import('../containers/contained-attempt.ts').then(({ containedAttempt }) => containedAttempt(attempt, work));
}

/** The attempt as an action sees it. */
export function attemptFor(attempt: StepAttempt): Attempt {
  const { work, step, context, streams, signal, deadline } = attempt;
  const { run, state, node } = work;
  const { name, id, root, scheduledAt, places } = state.origin;
  const attemptStartedAt = state.attempt?.startedAt ?? state.createdAt;
  const meter = new WorkMeter(work);
  return {
    ...context,
    step,
    signal,
    run: { name, id, rootName: root?.name ?? name, attemptStartedAt, scheduledAt, artifactsDir: places.artifactsDir },
    hostVariables: run.environment.host,
    agentSecrets: run.environment.agentSecrets,
    feedback: pushBackOf(state, node, run.caller)?.feedback,
    failedCheck: nearestFailedCheck(work),
    checks: briefingOf(node),
    questionFile: step.checks && questionFileOf(work),
    isRepeat: withEnclosing(node).some(({ pass }) => pass.repeatIndex > 0),
    memories: {
      own: node.previous?.memory,
      stored: async (): Promise<Json[]> => work.state.memories,
      inherited: node.dependencies.flatMap(({ pass }) =>
        pass.result?.memory === undefined ? [] : [pass.result.memory],
      ),
    },
    isSandboxed: sandboxOf(work) !== undefined,
    keyValues: run.engine.store.keyValues,
    meter,
    earlierConversation: (provider): string | undefined =>
      earlierConversation(work.state, work.node, provider, work.operation.number),
    interruptedConversation(provider): string | undefined {
      const { outage } = work.node.pass;
      return (
        outage && earlierConversation(work.state, work.node, provider, work.operation.number, outage.firstOperation)
      );
    },
    logins: new WorkLogins(work),
    notice(message): void {
      streams.write('stderr', `${message}\n`);
      run.log.notice(`step "${node.id}": ${message}`);
    },
    stdout: (chunk): void => streams.write('stdout', chunk),
    stderr: (chunk): void => streams.write('stderr', chunk),
    mask: (text): string => maskText(text, run.journal.secrets),
    launch: (launch, options): Promise<LaunchResult> =>
      meter.launch(options?.reading, (metering) =>
        streams.launch(launch, {
          ...options,
          metering,
          timeoutMs: Number.isFinite(deadline) ? deadline - work.driver.now() : undefined,
        }),
      ),
    land: async (request): Promise<LandResult> => (await import('./workspace/land.ts')).land(attempt, request),
    findWorkflow: async (workflow): Promise<Workflow> =>
      findChild(run.journal.loaded, workflow, run.engine.host).workflow,
    async runChild(workflow, params, call): Promise<ChildResult> {
      const { runTool } = await import('./children/await-children.ts');
      return runTool(attempt, { workflow, params, call: `${work.operation.number}:${call}` });
    },
    waitUntil: (time): Promise<void> => waitUntil(attempt, time),
  };
}

async function waitUntil({ work, signal }: StepAttempt, time: (now: number) => number): Promise<void> {
  const { driver, operation } = work;
  const wait = (): Operation['wait'] => work.state.operations.get(operation.number)?.wait;
  if (!wait()) await driver.record([{ type: 'wait.started', operation: operation.number, until: time(driver.now()) }]);
  const wake = (): void => void driver.record([]);
  signal.addEventListener('abort', wake);
  await driver.until(operation, () => signal.aborted || wait()?.isOver === true);
  signal.removeEventListener('abort', wake);
  signal.throwIfAborted();
}
