import type { ExecutionContext } from '../../actions/action.ts';
import { type ConditionContext, checkConditions } from '../../actions/command/conditions.ts';
import { appendTo } from '../../process/files.ts';
import type { LaunchResult } from '../../process/launch.ts';
import type { CheckResult, ResolvedPolicies, ResolvedPolicy, Verdict } from '../../run/events.ts';
import { hasPolicyReference } from '../../run/resolved-policy.ts';
import { logsOf } from '../../run/step-context.ts';
import { Failure } from '../../values/failure.ts';
import { resolveText } from '../../values/resolve.ts';
import type { Scope } from '../../values/scope.ts';
import { maskText } from '../../values/secrets.ts';
import type { Condition, IntervalPolicy, Quantity } from '../../workflow/step.ts';
import { isScripted } from '../context/script.ts';
import { sizesOf, touchRedirects } from '../context/streams.ts';
import type { Work } from '../context/work.ts';
import { runExecutionContext, stepExecutionContext } from './execution-context.ts';

interface Checked {
  readonly verdict: Verdict;
  readonly error?: string;
}

export async function checkPreconditions(work: Work): Promise<Checked & { readonly paces?: ResolvedPolicies }> {
  if (!work.operation.node) return check(work, work.state.workflow.preconditions, runExecutionContext(work));
  const { step, bypassesPreconditions } = work.node;
  const context = await stepExecutionContext(work);
  const checked = await check(work, bypassesPreconditions ? [] : step.preconditions, context);
  if (checked.verdict === 'unmet' && !isScripted(work)) await touchRedirects(work.run.engine.files, step, context);
  if (checked.verdict !== 'met' || !hasPolicyReference(step)) return checked;
  const retry = step.retry && (await resolvePolicy(step.retry, 'retry_policy', context.scope));
  const repeat = step.repeat && (await resolvePolicy(step.repeat, 'repeat_policy', context.scope));
  return { ...checked, paces: { retry, repeat } };
}

async function check(work: Work, conditions: readonly Condition[], context: ExecutionContext): Promise<Checked> {
  const { outcome, message } = await checkConditions(conditions, conditionContext(work, context));
  return work.signal.aborted ? { verdict: 'aborted' } : { verdict: outcome, error: message };
}

export function conditionContext(work: Work, context: ExecutionContext): ConditionContext {
  const node = work.operation.node && work.node;
  return {
    ...context,
    step: node?.step,
    hostVariables: work.run.environment.host,
    mask: (text): string => maskText(text, work.run.journal.secrets),
    routerValue: (router: string): string | undefined => node?.graph.nodes.get(router)?.pass.result?.routed,
    scriptedVerdict: (condition): boolean | undefined => work.run.engine.script?.verdict(work, condition),
    probe(launch, { captures, timeoutMs }): Promise<LaunchResult> {
      const stdout = { copies: [], captureLimit: captures ? context.workflow.maxOutputSize : undefined };
      return work.launch(launch, { stdout, stderr: { copies: [] }, timeoutMs });
    },
  };
}

async function resolvePolicy(
  policy: IntervalPolicy & { readonly limit?: Quantity },
  field: string,
  scope: Scope,
): Promise<ResolvedPolicy> {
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

/** Enough for a test runner's last failures and its summary. */
const TAIL_BYTES = 8 * 1024;

/** Evaluates the condition of a step's `repeat_policy`. What it prints goes to the step's stderr log. */
export async function checkRepeat(work: Work): Promise<CheckResult> {
  const { repeat, timeoutSec } = work.node.step;
  const condition = repeat?.condition;
  const logs = logsOf(work.state, work.node);
  if (!condition || condition.kind === 'route' || !logs) throw new Error('a check has no condition or no attempt');
  const context = conditionContext(work, await stepExecutionContext(work));
  const { files } = work.run.engine;
  const log = { log: logs.stderr, copies: [], tailBytes: TAIL_BYTES };

  let last: LaunchResult | undefined;
  const probe: ConditionContext['probe'] = async (launch, { captures, timeoutMs = timeoutSec * 1000 || undefined }) => {
    if (work.launches === 0 && !work.isAdopted) {
      files.makeDir(logs.dir);
      appendTo(files, logs.stderr, context.mask(`--- check: ${condition.text.trim()}\n`));
    }
    const stdout = captures ? { ...log, captureLimit: context.workflow.maxOutputSize } : log;
    last = await work.launch(launch, { stdout, stderr: log, timeoutMs });
    return last;
  };
  const { outcome, message, unresolved } = await checkConditions([condition], { ...context, probe });

  const printed = { output: last?.stderrTail || undefined, logEnds: sizesOf(files, logs) };
  if (work.signal.aborted) return { verdict: 'aborted', ...printed };
  if (condition.kind !== 'command' || last?.ending !== 'timed-out')
    return { verdict: outcome, error: message, unresolved, ...printed };
  // A check that times out has not passed. But `unmet` would end a `while` loop as a success, so there it is an error.
  const verdict = repeat.mode === 'until' ? 'unmet' : 'error';
  return { verdict, error: `the check timed out after ${timeoutSec}s`, ...printed };
}
