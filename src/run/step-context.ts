import { stepValuesOf } from '../values/outputs/publish.ts';
import { definedEntries, type StepValues } from '../values/scope.ts';
import { calledHandler } from './handlers.ts';
import { type StepLogs, stepLogs } from './log-paths.ts';
import { openRound, type StepNode, withEnclosing } from './node.ts';
import type { PushBackView } from './push-back.ts';
import type { RunState } from './state.ts';

type Entries = [string, string][];

interface StepContext {
  /** Fields of `context` that the step's `env` can read. */
  readonly named: Entries;
  /** Fields that come after the step's `env`. */
  readonly files: Entries;
  /** Variables that have no field. */
  readonly extra: Entries;
}

export function stepContext(
  state: RunState,
  node: StepNode,
  pushBack?: PushBackView,
  outputFile?: string,
): StepContext {
  const { step, pass } = node;
  const outermost = withEnclosing(node).at(-1);
  const isHandler = outermost?.graph === state.handlers;
  const logs = isHandler ? undefined : logsOf(state, node);
  const waiting = (): string =>
    [...state.waiting]
      .filter(isAsking)
      .map(({ id }) => id)
      .join(',');
  return {
    named: definedEntries({
      'step.name': step.name,
      'step.id': step.id,
      'step.repeat_index': (step.repeat ?? step.checks) && String(pass.repeatIndex),
      'run.status': isHandler ? (state.attempt?.conclusion?.status ?? 'running') : undefined,
      'pushback.iteration': pushBack && String(pushBack.stamp.latest.iteration),
      'pushback.previous_stdout_file': pushBack?.previousStdout,
    }),
    files: definedEntries({
      'paths.step_stdout_file': logs?.stdout,
      'paths.step_stderr_file': logs?.stderr,
      'paths.step_output_file': outputFile,
    }),
    extra: definedEntries({ DAG_WAITING_STEPS: outermost === calledHandler(state, 'wait') ? waiting() : undefined }),
  };
}

/** A loop waits only through its body, whose steps are listed themselves. */
function isAsking(node: StepNode): boolean {
  return openRound(node) !== undefined || node.pass.loop === undefined;
}

export function logsOf(state: RunState, node: StepNode): StepLogs | undefined {
  return node.pass.logs && stepLogs(state.origin, node, node.pass.logs);
}

export function stepValues(state: RunState, node: StepNode): StepValues {
  const { result, published = {} } = node.pass;
  const logs = result && logsOf(state, node.winner ?? node);
  return {
    stdoutPath: logs?.stdout,
    stderrPath: logs?.stderr,
    exitCode: result?.exitCode,
    ...stepValuesOf(published),
  };
}
