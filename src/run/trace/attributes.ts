// What each kind of span is called and what it says. Only what is named here or in `call-spans.ts` is exported.
import { shortName } from '../../workflow/full-name.ts';
import type { Result } from '../events.ts';
import type { Pass, Round, StepNode } from '../node.ts';
import type { Operation, RunState } from '../state.ts';
import { isSettled } from '../status.ts';
import { toolAttributes } from './call-spans.ts';
import type { Attributes, Span } from './span.ts';

export type Beginning = Pick<Span, 'name' | 'attributes'>;
export type Ending = Pick<Span, 'attributes' | 'errorType'>;

const OPERATIONS: Partial<Record<Operation['kind'], string>> = {
  preconditions: 'Preconditions',
  attempt: 'Attempt',
  check: 'Check',
  round: 'Evidence',
  'drift-check': 'Drift check',
  snapshot: 'Snapshot',
  workspace: 'Workspace',
};

const FAILURES = ['failed', 'timed-out', 'error'];

export function runBeginning({ origin }: RunState): Beginning {
  const name = shortName(origin.name);
  const attributes = {
    'dag.name': name,
    'dag.run_id': origin.id,
    'dag.parent_name': origin.parent && shortName(origin.parent.name),
    'dag.parent_run_id': origin.parent?.id,
    'gen_ai.operation.name': 'invoke_workflow',
    'gen_ai.workflow.name': name,
  };
  return { name: `DAG: ${name}`, attributes };
}

export function runEnding({ status, attempt, trigger }: RunState): Ending {
  const attributes = { 'dag.attempt_id': attempt?.id, 'dag.worker_id': attempt?.worker, 'reprise.trigger': trigger };
  return endingWith('dag.status', status, attributes);
}

export function stepBeginning({ step, graph, chosen, iteration }: StepNode): Beginning {
  const attributes = {
    'step.name': step.name,
    'reprise.step.iteration': iteration,
    'reprise.step.item': graph.item?.index,
    ...(chosen && toolAttributes(step.name)),
  };
  return { name: `Step: ${step.name}`, attributes };
}

/** `pass` is the one that the span covered. A push-back or a retry may have replaced the node's own since. */
export function stepEnding(node: StepNode, pass: Pass): Ending {
  const status = node.pass !== pass ? 'reset' : isSettled(node.status) ? node.status : 'unfinished';
  return endingWith('step.status', status, { 'step.exit_code': pass.result?.exitCode || undefined });
}

export function roundBeginning({ step }: StepNode, { number }: Round): Beginning {
  return { name: `Round: ${step.name}`, attributes: { 'step.name': step.name, 'reprise.round': number } };
}

export function roundEnding({ decision, outdated, expiredAt }: Round): Ending {
  const undecided = outdated ? 'outdated' : expiredAt === undefined ? 'undecided' : 'expired';
  return endingWith('reprise.outcome', decision?.kind ?? undecided);
}

/** Undefined for the driving of a child run, which has spans of its own. */
export function operationBeginning({ kind, node, purpose }: Operation): Beginning | undefined {
  const label = OPERATIONS[kind];
  const subject = node?.step.name ?? purpose;
  const attempt = kind === 'attempt' ? node?.attempts.length : undefined;
  const attributes = { 'step.name': node?.step.name, 'reprise.attempt': attempt };
  return label ? { name: subject ? `${label}: ${subject}` : label, attributes } : undefined;
}

export function operationEnding(result: Result): Ending {
  if (result.type === 'attempt.ended')
    return endingWith('reprise.outcome', result.outcome, { 'step.exit_code': result.exitCode || undefined });
  if ('verdict' in result) return endingWith('reprise.outcome', result.verdict);
  return endingWith('reprise.outcome', 'error' in result && result.error ? 'failed' : 'succeeded');
}

function endingWith(key: string, outcome: string, more?: Attributes): Ending {
  return { attributes: { [key]: outcome, ...more }, errorType: FAILURES.includes(outcome) ? outcome : undefined };
}
