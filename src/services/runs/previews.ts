import { catalog } from '../../actions/catalog.ts';
import type { LoadedWorkflow } from '../../runtime/definition/definition.ts';
import type { RunEnvironment } from '../../runtime/environment/environment.ts';
import type { Host } from '../../runtime/host/host.ts';
import { resolveText } from '../../values/resolve.ts';
import type { Scope } from '../../values/scope.ts';
import { maskText } from '../../values/secrets.ts';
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
    writtenPrompts(step).map(async ([label, text]) => ({
      label,
      text: maskText(await resolveText(text, scope, { emptyParams: true }), occasion.environment.secrets),
    })),
  );
  if (body.kind === 'child') return { step: name, prompts, ...(await childPreview(body, scope, occasion)) };
  const inner = body.kind === 'foreach' ? body.steps : [];
  return { step: name, prompts, steps: await Promise.all(inner.map((each) => previewOf(each, occasion))) };
}

function writtenPrompts({ body, checks, approval }: Step): [label: string, text: string][] {
  const keys = body.kind === 'action' ? (catalog.get(body.action)?.promptInputs ?? []) : [];
  const all: [string, unknown][] = [
    ...keys.map((key): [string, unknown] => [key, body.kind === 'action' && body.inputs[key]]),
    ['prompt', body.kind === 'task' && body.prompt],
    ...(checks?.list ?? []).map((check): [string, unknown] => [
      'critic',
      check.kind === 'critic' && check.inputs.prompt,
    ]),
    ['approval', approval?.prompt],
  ];
  return all.filter((entry): entry is [string, string] => typeof entry[1] === 'string' && entry[1] !== '');
}

/** A child that is chosen at run time, is missing or is already calling has no steps to show. */
async function childPreview(
  body: ChildBody,
  scope: Scope,
  occasion: Occasion,
): Promise<Pick<Preview, 'child' | 'steps'>> {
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
  if (!loaded || callers.includes(loaded.workflow)) return { child, steps: [] };
  // A value that comes only in a run is still a reference here, which a typed param would refuse.
  const params = await bindParams(loaded.workflow.params, supplied, async () => undefined).catch(() => given);
  const imagined = await imagineRun(host, loaded, params, body.mode === 'run' ? environment : undefined);
  return { child, steps: await previewsOf({ host, loaded, environment: imagined.environment, callers }) };
}
