import { catalog } from '../../actions/catalog.ts';
import type { HostCheck } from '../../actions/host-checks.ts';
import type { LoadedWorkflow } from '../../runtime/definition/definition.ts';
import { findChild } from '../../runtime/definition/pin.ts';
import type { RunEnvironment } from '../../runtime/environment/environment.ts';
import type { Host } from '../../runtime/host/host.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import { type Json, objectIn } from '../../values/json.ts';
import { resolveText } from '../../values/resolve.ts';
import type { Scope } from '../../values/scope.ts';
import { maskText } from '../../values/secrets.ts';
import { readLlm } from '../../workflow/llm/block.ts';
import { bindParams } from '../../workflow/params/bind.ts';
import { formatParams, resolveSuppliedParams } from '../../workflow/params/supplied.ts';
import type { ChildBody, Step } from '../../workflow/step.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import { imagineRun, placeFor } from './imagine-run.ts';

/** What a step would ask and call, as far as that is known before a run. */
export interface Preview {
  readonly step: string;
  readonly prompts: readonly { readonly label: string; readonly text: string }[];
  readonly child?: { readonly name: string; readonly params: string };
  /** Why its child could not start. */
  readonly problem?: HostCheck;
  /** Those of its child, or of its loop's body. */
  readonly steps: readonly Preview[];
}

interface Occasion {
  readonly host: Host;
  readonly loaded: LoadedWorkflow;
  readonly environment: RunEnvironment;
  /** The workflows that are being previewed around this one. */
  readonly callers: readonly Workflow[];
}

export function previewsOf(occasion: Occasion): Promise<Preview[]> {
  const { steps, handlers } = occasion.loaded.workflow;
  return Promise.all([...steps, ...Object.values(handlers)].map((step) => previewOf(step, occasion)));
}

async function previewOf(step: Step, occasion: Occasion): Promise<Preview> {
  const { name, body } = step;
  const { scope } = await placeFor(step, occasion.loaded.workflow, occasion.environment);
  const prompts = await Promise.all(
    writtenPrompts(step, occasion.loaded.workflow).map(async ([label, text]) => ({
      label,
      text: maskText(await resolveText(text, scope, { emptyParams: true }), occasion.environment.secrets),
    })),
  );
  if (body.kind === 'child') return { step: name, prompts, ...(await childPreview(body, scope, occasion)) };
  const inner = body.kind === 'foreach' ? body.steps : [];
  return { step: name, prompts, steps: await Promise.all(inner.map((each) => previewOf(each, occasion))) };
}

function writtenPrompts({ body, checks, approval }: Step, workflow: Workflow): [label: string, text: string][] {
  const keys = body.kind === 'action' ? (catalog.get(body.action)?.promptInputs ?? []) : [];
  const all: [string, unknown][] = [
    ...keys.flatMap((key) => (body.kind === 'action' ? labelled(key, body.inputs[key]) : [])),
    ...(body.kind === 'director' ? briefing(workflow) : []),
    ['prompt', body.kind === 'task' && body.prompt],
    ...(checks?.list ?? []).map((check): [string, unknown] => [
      'critic',
      check.kind === 'critic' && check.inputs.prompt,
    ]),
    ['approval', approval?.prompt],
  ];
  return all.filter((entry): entry is [string, string] => typeof entry[1] === 'string' && entry[1] !== '');
}

/** A list is a chat's messages, each of which goes by its role. */
function labelled(key: string, input: Json | undefined): [string, unknown][] {
  if (!Array.isArray(input)) return [[key, input]];
  return input.map((each) => objectIn(each)).map(({ role, content }) => [String(role), content]);
}

function briefing({ sections, goals }: Workflow): [string, unknown][] {
  const tasks = goals.map(({ name, description }): [string, unknown] => [`task ${name}`, description]);
  return [['system', readLlm(sections.llm).system], ...tasks];
}

/** A child that is chosen at run time, is missing or is already calling has no steps to show. */
async function childPreview(
  body: ChildBody,
  scope: Scope,
  occasion: Occasion,
): Promise<Pick<Preview, 'child' | 'steps' | 'problem'>> {
  const { host, loaded: caller, environment } = occasion;
  const resolve = (text: string): Promise<string> => resolveText(text, scope);
  const name = await resolve(body.workflow);
  const supplied = body.params === undefined ? { values: [] } : await resolveSuppliedParams(body.params, resolve);
  const given = {
    values: supplied.values.map(({ name: key, value }, index) => [key ?? String(index + 1), value] as const),
  };
  const child = { name, params: maskText(formatParams(given), environment.secrets) };
  const loaded = caller.definition.child(caller.file, name);
  const callers = [...occasion.callers, caller.workflow];
  if (!loaded) return { child, steps: [], problem: whyMissing(caller, name, host) };
  if (callers.includes(loaded.workflow)) return { child, steps: [] };
  // A run may bring more: the value of a reference or of an `eval`, the item of a `parallel`, or a model's choice.
  const isComplete =
    !child.params.includes('$') &&
    !body.parallel &&
    caller.workflow.type !== 'agent' &&
    !loaded.workflow.params.declared.some((param) => param.eval);
  let problem: HostCheck | undefined;
  const params = await bindParams(loaded.workflow.params, supplied, async () => undefined).catch((error: unknown) => {
    if (isComplete) problem = { field: 'with.params', message: maskText(messageOf(error), environment.secrets) };
    return given;
  });
  const imagined = await imagineRun(host, loaded, params, body.mode === 'run' ? environment : undefined);
  return { child, problem, steps: await previewsOf({ host, loaded, environment: imagined.environment, callers }) };
}

function whyMissing(caller: LoadedWorkflow, name: string, host: Host): HostCheck | undefined {
  try {
    if (!name.includes('$')) findChild(caller, name, host);
    return undefined;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { field: 'with.dag', message: error.message };
  }
}
