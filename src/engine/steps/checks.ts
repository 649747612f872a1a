import type { Workplace } from '../../actions/action.ts';
import { checkConditions, type ProbePlace } from '../../actions/command/conditions.ts';
import type { LaunchResult } from '../../process/launch.ts';
import type { Pace, Paces, Verdict } from '../../run/events.ts';
import { hasReferencedPace } from '../../run/pacing.ts';
import { Failure } from '../../values/failure.ts';
import { resolveText } from '../../values/resolve.ts';
import type { Scope } from '../../values/scope.ts';
import { maskText } from '../../values/secrets.ts';
import type { Condition, Pacing, Quantity } from '../../workflow/step.ts';
import { runPlace, stepPlace } from './place.ts';
import { touchRedirects } from './streams.ts';
import type { Work } from './work.ts';

interface Checked {
  readonly verdict: Verdict;
  readonly error?: string;
}

export async function checkPreconditions(work: Work): Promise<Checked & { readonly paces?: Paces }> {
  if (!work.operation.node) return check(work, work.state.workflow.preconditions, runPlace(work));
  const { step, bypassesPreconditions } = work.node;
  const place = await stepPlace(work);
  const checked = await check(work, bypassesPreconditions ? [] : step.preconditions, place);
  if (checked.verdict === 'unmet') await touchRedirects(step, place);
  if (checked.verdict !== 'met' || !hasReferencedPace(step)) return checked;
  const retry = step.retry && (await resolvePace(step.retry, 'retry_policy', place.scope));
  const repeat = step.repeat && (await resolvePace(step.repeat, 'repeat_policy', place.scope));
  return { ...checked, paces: { retry, repeat } };
}

export async function checkRepeat(work: Work): Promise<Checked> {
  const condition = work.node.step.repeat?.condition;
  const { verdict, error } = await check(work, condition ? [condition] : [], await stepPlace(work));
  return { verdict, error: verdict === 'error' ? error : undefined };
}

async function check(work: Work, conditions: readonly Condition[], place: Workplace): Promise<Checked> {
  const { outcome, message } = await checkConditions(conditions, probePlace(work, place));
  return work.signal.aborted ? { verdict: 'aborted' } : { verdict: outcome, error: message };
}

export function probePlace(work: Work, place: Workplace): ProbePlace {
  const node = work.operation.node && work.node;
  return {
    ...place,
    step: node?.step,
    hostVariables: work.run.environment.host,
    mask: (text): string => maskText(text, work.run.journal.secrets),
    routerValue: (router: string): string | undefined => node?.graph.nodes.get(router)?.pass.result?.routed,
    probe(launch, { captures, timeoutMs }): Promise<LaunchResult> {
      const stdout = { copies: [], captureLimit: captures ? place.workflow.maxOutputSize : undefined };
      return work.launch(launch, { stdout, stderr: { copies: [] }, timeoutMs });
    },
  };
}

async function resolvePace(policy: Pacing & { readonly limit?: Quantity }, field: string, scope: Scope): Promise<Pace> {
  const resolve = async (quantity: Quantity | undefined, key: string): Promise<number | undefined> => {
    if (typeof quantity !== 'string') return quantity;
    const text = (await resolveText(quantity, scope, { host: new Map() })).trim();
    if (/^\d+$/.test(text)) return Number(text);
    throw new Failure(`${field}.${key}: "${quantity}" must resolve to a whole number, but it is "${text}"`);
  };
  return {
    limit: await resolve(policy.limit, 'limit'),
    intervalSec: (await resolve(policy.intervalSec, 'interval_sec')) ?? 0,
    maxIntervalSec: await resolve(policy.maxIntervalSec, 'max_interval_sec'),
  };
}
