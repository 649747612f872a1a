import { messageOf } from '../values/failure.ts';
import { compilePattern } from '../values/pattern.ts';
import type { ActionCatalog } from '../workflow/action-spec.ts';
import { isCodingAgent, type Step } from '../workflow/step.ts';
import { type Complain, checkOutputNames } from './check-mock.ts';
import { hasCandidates } from './targets.ts';
import { type Expectation, inFull, type StepExpectation } from './test-file.ts';

export function checkExpectation({ steps = {}, ...rest }: Expectation, complain: Complain): void {
  if (Object.keys(steps).length + Object.keys(rest).length === 0) complain('expect', 'needs at least one assertion');
  for (const [index, { kind, step }] of rest.notifications?.entries() ?? [])
    if (step && kind !== 'mail_on_error') complain(`expect.notifications[${index}].step`, 'is only for mail_on_error');
}

export function checkStepExpectation(
  path: string,
  expected: StepExpectation,
  step: Step,
  catalog: ActionCatalog,
  complain: Complain,
): void {
  const { outputs, stdout, stderr, prompt, called_with: call } = expected;
  const { kind } = step.body;
  const parts = { '': expected, '.outputs': outputs, '.stdout': stdout, '.stderr': stderr, '.prompt': prompt };
  const calls = { '.called_with': call, '.called_with.run': call?.run, '.called_with.with': call?.with };
  for (const [at, part] of Object.entries({ ...parts, ...calls, '.called_with.env': call?.env }))
    if (typeof part === 'object' && Object.keys(part).length === 0) complain(path + at, 'needs at least one assertion');
  for (const [at, match] of Object.entries({ stdout, stderr, prompt, 'called_with.run': call?.run })) {
    try {
      if (typeof match === 'object' && match.matches !== undefined) compilePattern(match.matches);
    } catch (error) {
      complain(`${path}.${at}.matches`, messageOf(error));
    }
  }
  for (const [index, item] of expected.items?.entries() ?? [])
    checkStepExpectation(`${path}.items[${index}]`, inFull(item), step, catalog, complain);
  if (outputs) checkOutputNames(`${path}.outputs`, outputs, step, catalog, complain);
  const isAsked = isCodingAgent(step) || hasCandidates(step) || kind === 'task' || kind === 'director' || step.approval;
  if (prompt !== undefined && !isAsked)
    complain(`${path}.prompt`, 'the step prompts no agent or person; use called_with');
  if (call && ['task', 'foreach', 'director'].includes(kind)) complain(`${path}.called_with`, 'the step makes no call');
  else if (call?.run !== undefined && kind !== 'run') complain(`${path}.called_with.run`, 'the step has no run');
  else if (call?.with && kind === 'run') complain(`${path}.called_with.with`, 'the step has no action');
}
