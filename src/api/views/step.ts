import { textOf } from '../../values/json.ts';
import type * as loaded from '../../workflow/step.ts';
import type { Condition, Step } from '../schemas/steps.ts';

export function stepView(step: loaded.Step): Step {
  const { name, id, description, body, output, repeat, retry, approval } = step;
  return {
    name,
    id,
    kind: body.kind,
    description,
    depends: [...step.depends],
    dir: step.workingDir,
    output: output.variable,
    outputs: output.declared.length > 0 ? [...output.declared] : undefined,
    timeoutSec: step.timeoutSec || undefined,
    preconditions: step.preconditions.map(conditionView),
    repeatPolicy: repeat && {
      repeat: repeat.mode,
      interval: repeat.intervalSec,
      limit: repeat.limit,
      backoff: repeat.backoff,
      maxIntervalSec: repeat.maxIntervalSec,
      condition: repeat.condition && conditionView(repeat.condition),
      exitCode: [...repeat.exitCodes],
    },
    retryPolicy: retry && { limit: retry.limit, interval: retry.intervalSec },
    approval: approval && { ...approval, input: [...approval.input], required: [...approval.required] },
    rewindTo: approval?.rewindTo,
    ...bodyView(body),
  };
}

export function conditionView(condition: loaded.Condition): Condition {
  const negate = condition.negate || undefined;
  if (condition.kind === 'route') {
    return { condition: `the value of router ${condition.router}`, expected: condition.patterns.join(' or '), negate };
  }
  return { condition: condition.text, expected: condition.kind === 'command' ? undefined : condition.expected, negate };
}

function bodyView(body: loaded.StepBody): Partial<Step> {
  switch (body.kind) {
    case 'run':
      return body.form === 'script'
        ? { script: body.texts[0] }
        : { commands: body.texts.map((command) => ({ command })) };
    case 'exec':
      return { commands: [{ command: body.command, args: [...body.args] }] };
    case 'action':
      return { action: body.action, executorConfig: { type: body.action.replace(/\..*/, ''), config: body.inputs } };
    case 'router':
      return { routes: body.routes.map(({ pattern, targets }) => ({ pattern, targets: [...targets] })) };
    case 'task': {
      const { prompt, form, artifacts, pushBack } = body;
      return { humanTask: { prompt, form, artifacts: [...artifacts], pushBack }, rewindTo: pushBack?.rewindTo };
    }
    case 'child':
      return { call: body.workflow, params: body.params === undefined ? undefined : textOf(body.params) };
    case 'foreach':
      return { loopSteps: body.steps.map(({ name, depends }) => ({ name, depends: [...depends] })) };
    case 'director':
      return {};
  }
}
