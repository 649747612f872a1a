import { catalog } from '../../actions/catalog.ts';
import { runCommand } from '../../actions/command/run-command.ts';
import { promptFor } from '../../actions/harness/prompt.ts';
import type { LaunchResult } from '../../process/launch.ts';
import type { StepAttempt } from '../../runtime/context/step-attempt.ts';
import { findChild } from '../../runtime/definition/pin.ts';
import { attemptFor, resolveInputs } from '../../runtime/steps/action.ts';
import { agentScope } from '../../runtime/steps/agent-scope.ts';
import { callsOf } from '../../runtime/steps/children/calls.ts';
import { findCallable } from '../../runtime/steps/children/start-child.ts';
import { approvalToLand } from '../../runtime/steps/workspace/land.ts';
import { refuseUnfinished } from '../../runtime/steps/workspace/objections.ts';
import type { Call } from '../../testing/compare.ts';
import { isLanding } from '../../testing/step-facts.ts';
import type { JsonObject } from '../../values/json.ts';
import { hasReference, resolveConsts } from '../../values/references.ts';
import { resolveJson, resolveText } from '../../values/resolve.ts';
import { bindParams } from '../../workflow/params/bind.ts';
import { type ChildBody, isCodingAgent } from '../../workflow/step.ts';

/** What the step is called with, and the whole prompt if it is a coding agent's. */
export async function resolveCall(attempt: StepAttempt): Promise<Call & { readonly prompt?: string }> {
  const { step, context } = attempt;
  const { body } = step;
  const { variables } = isCodingAgent(step) ? agentScope(attempt) : context.scope;
  const env = (name: string): string | undefined => variables.get(name);
  if (body.kind === 'run') return { env, run: await resolveText(body.texts.join('\n'), context.scope) };
  const inputs = await inputsOf(attempt);
  if (!isCodingAgent(step)) return { env, with: inputs };
  const prompt = [promptFor(String(inputs.prompt), attemptFor(attempt)), inputs.stdin].filter(Boolean).join('\n\n');
  return { env, with: inputs, prompt };
}

async function inputsOf({ step: { body }, context: { scope } }: StepAttempt): Promise<JsonObject> {
  const resolved = async (written: JsonObject): Promise<JsonObject> =>
    (await resolveJson(written, scope)) as JsonObject;
  const action = body.kind === 'action' && catalog.get(body.action);
  if (action) return resolveInputs(action, body.inputs, scope);
  if (body.kind === 'exec') return resolved({ command: body.command, args: [...body.args] });
  if (body.kind === 'router') return resolved({ value: body.value });
  if (body.kind !== 'child') return {};
  const { workflow: dag, params, queue, title, item, after } = body;
  const written = Object.entries({ dag, params, queue, title, item, after }).filter(([, value]) => value !== undefined);
  return resolved(Object.fromEntries(written) as JsonObject);
}

const NOT_RUN: LaunchResult = { ending: 'exited', exitCode: 0, stdoutTail: '', stderrTail: '' };

/** Throws whatever the real step would before it had any effect, so that no mock hides a step that cannot start. */
export async function checkCanStart(attempt: StepAttempt): Promise<void> {
  const { step, work } = attempt;
  if (step.body.kind === 'run' || step.body.kind === 'exec')
    await runCommand(step.body, { ...attemptFor(attempt), launch: async (): Promise<LaunchResult> => NOT_RUN });
  if (step.body.kind === 'child') await checkCanCall(step.body, attempt);
  if (isLanding(step) && !approvalToLand(attempt)) refuseUnfinished(work, []);
}

/** A name or a list that comes at run time is often a mock's empty output, so neither is held against the step. */
async function checkCanCall(body: ChildBody, attempt: StepAttempt): Promise<void> {
  const { run, state } = attempt.work;
  const name = resolveConsts(body.workflow, state.workflow.consts);
  if (hasReference(name)) return;
  const { workflow } =
    body.mode === 'run' ? findCallable(attempt, name) : findChild(run.journal.loaded, name, run.engine.host);
  // Only running an `eval` would tell whether its param is valid.
  if (body.parallel || workflow.params.declared.some((param) => param.eval)) return;
  for (const { params } of await callsOf(body, attempt))
    await bindParams(workflow.params, params, async (): Promise<undefined> => undefined);
}
