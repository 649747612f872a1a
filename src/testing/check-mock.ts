import { Failure } from '../values/failure.ts';
import type { JsonObject } from '../values/json.ts';
import type { ActionCatalog } from '../workflow/action-spec.ts';
import { canonicalAnswer } from '../workflow/forms/answer.ts';
import { IDENTIFIER } from '../workflow/shapes/shape.ts';
import { type Step, taskOf } from '../workflow/step.ts';
import { isCommand, neutralOutputs, outputType, requiredOutputs } from './step-facts.ts';
import { hasCandidates } from './targets.ts';
import { inlineFields, type Mock, type MockChecks, type MockResult, type MockReview } from './test-file.ts';

/** Records an error at a path such as `mocks.draft.outputs`. */
export type Complain = (path: string, message: string) => void;

export function hasResult(mock: Mock): boolean {
  return mock.results !== undefined || inlineFields(mock).length > 0;
}

/** Each result with the path at which it is written. */
export function resultsAt(path: string, mock: Mock): [string, MockResult][] {
  return mock.results?.map((result, index) => [`${path}.results[${index}]`, result]) ?? [[path, mock]];
}

/** The rules that hold whichever step the mock is for. */
export function checkMockAlone(path: string, mock: Mock, complain: Complain): void {
  for (const field of mock.results ? inlineFields(mock) : [])
    complain(`${path}.${field}`, 'cannot stand beside results; put it in each result');
  if (mock.review && mock.reviews) complain(`${path}.reviews`, 'give review or reviews, not both');
  if ((mock.reviews?.at(-1) ?? mock.review)?.decision === 'push_back')
    complain(`${path}.review${mock.reviews ? 's' : ''}`, 'would push back for ever; end reviews with an approval');
  for (const [at, { files = {} }] of resultsAt(path, mock)) {
    for (const [file, text] of Object.entries(files)) {
      if (file.split('/').some((part) => ['', '.', '..', '.git'].includes(part)) || file.includes('\0'))
        complain(`${at}.files`, `"${file}" must be a plain relative path, such as src/a.txt`);
      if (typeof text === 'object' && text !== null)
        complain(`${at}.files.${file}`, 'must be text, or null to delete it');
    }
  }
}

/** Refuses whatever the step gives no occasion for, since a mock that is never used would pass for a test. */
export function checkMockFits(path: string, mock: Mock, written: Step, complain: Complain): void {
  const step = agentOf(written);
  const needs = (field: keyof Mock, holds: unknown, what: string): void => {
    if (mock[field] !== undefined && !holds) complain(`${path}.${field}`, `the step has no ${what}`);
  };
  needs('precondition', written.preconditions.some(isCommand), 'command precondition');
  const candidates = written.body.kind === 'foreach' && hasCandidates(written) ? written.body.steps.length : 0;
  needs('candidate', (mock.candidate ?? 0) <= candidates && candidates > 0, candidates ? 'such candidate' : 'best_of');
  needs('baseline', step.checks?.hasBaseline, 'baseline');
  for (const field of ['turns', 'verify'] as const)
    needs(field, step.body.kind === 'director', 'model; only __agent__ has');
  for (const field of ['review', 'reviews'] as const) needs(field, taskOf(step) ?? step.approval, 'wait for a person');
  if (mock.baseline && step.checks) checkChecks(`${path}.baseline`, mock.baseline, step, complain);
  if (mock.review) checkReview(`${path}.review`, mock.review, step, complain);
  for (const [index, review] of mock.reviews?.entries() ?? [])
    checkReview(`${path}.reviews[${index}]`, review, step, complain);
  for (const [at, { condition, checks }] of resultsAt(path, mock)) {
    if (condition && !isCommand(step.repeat?.condition))
      complain(`${at}.condition`, 'the step has no command repeat condition');
    if (checks) checkChecks(`${at}.checks`, checks, step, complain);
  }
}

/** A step with `best_of` is written as an agent's, and loaded as a loop of them. */
function agentOf(step: Step): Step {
  return (step.body.kind === 'foreach' && step.body.bestOf && step.body.steps[0]) || step;
}

function checkChecks(path: string, checks: MockChecks, step: Step, complain: Complain): void {
  const list = step.checks?.list ?? [];
  if (typeof checks === 'string' ? list.length === 0 : checks.length > list.length)
    complain(path, `the step has ${list.length} ${list.length === 1 ? 'check' : 'checks'}`);
  for (const [index, check] of typeof checks === 'string' ? [] : checks.entries()) {
    const kind = list[index]?.kind;
    const known = kind === 'critic' ? ['accepted', 'summary', 'findings'] : ['exit_code', 'stdout'];
    if (kind && typeof check === 'object' && Object.keys(check).some((key) => !known.includes(key)))
      complain(`${path}[${index}]`, `this check is a ${kind}, which takes ${known.join(', ')}`);
  }
}

function checkReview(path: string, { decision, values = {} }: MockReview, step: Step, complain: Complain): void {
  const task = taskOf(step);
  if (task && decision === 'reject') complain(`${path}.decision`, 'a human.task cannot be rejected');
  else if (task && decision === 'push_back' && !task.pushBack)
    complain(`${path}.decision`, 'the step has no push_back');
  else if (task) {
    try {
      canonicalAnswer(decision === 'approve' ? task.form : task.pushBack?.form, { json: values });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      complain(`${path}.values`, error.message);
    }
  } else if (decision !== 'reject') {
    for (const name of step.approval?.required.filter((each) => !String(values[each] ?? '').trim()) ?? [])
      complain(`${path}.values`, `the required input ${name} is missing`);
    if (Object.values(values).some((value) => typeof value === 'object')) complain(`${path}.values`, 'must be scalars');
  }
}

/** For a step that the mock replaces. */
export function checkOutputs(path: string, mock: Mock, step: Step, catalog: ActionCatalog, complain: Complain): void {
  for (const [at, { exit_code: exitCode, outputs }] of resultsAt(path, mock)) {
    if (outputs && !step.id) complain(`${at}.outputs`, 'the step needs an id to have outputs');
    if (outputs) checkOutputNames(`${at}.outputs`, outputs, step, catalog, complain);
    for (const [name, value] of Object.entries(outputs ?? {}))
      if (outputType(step, name) === 'string' && typeof value !== 'string')
        complain(`${at}.outputs.${name}`, 'must be a string');
    const missing = requiredOutputs(step, catalog).filter((name) => !Object.hasOwn(outputs ?? {}, name));
    if (!exitCode && step.id && missing.length > 0)
      complain(`${at}.outputs`, `a result with exit code 0 must give ${missing.join(', ')}`);
  }
}

export function checkOutputNames(
  path: string,
  outputs: JsonObject,
  step: Step,
  catalog: ActionCatalog,
  complain: Complain,
): void {
  const declared = neutralOutputs(agentOf(step), catalog);
  const isOpen = !declared || (step.body.kind === 'foreach' && !step.body.bestOf);
  for (const name of Object.keys(outputs)) {
    if (isOpen ? IDENTIFIER.test(name) : Object.hasOwn(declared, name)) continue;
    const known = Object.keys(declared ?? {}).join(', ') || 'none';
    complain(
      `${path}.${name}`,
      isOpen ? 'is not a valid output name' : `the step declares no such output; it has ${known}`,
    );
  }
}
