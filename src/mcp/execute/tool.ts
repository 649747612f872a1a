import { isFinished } from '../../run/status.ts';
import { resolveRunName, runByKey } from '../../services/runs/read-runs.ts';
import { untilResting } from '../../services/runs/watch-runs.ts';
import { asToolError } from '../errors.ts';
import { runDetail, statusView } from '../read/run-view.ts';
import type { Answer, Call, Fields, Tool } from '../tool.ts';
import { linkTo } from '../uris.ts';
import { decideStep } from './decide.ts';
import { doEach, doTask, printPlan } from './do.ts';
import { type ExecuteInput, executeInput, schema } from './input.ts';
import { type ActionResult, enqueue, retry, start, stop } from './runs.ts';
import { setUp } from './setup.ts';
import { tell } from './tell.ts';
import { fork, open } from './workspace.ts';

const SUBSCRIBE = 'Subscribe to runUri to hear when the run finishes or waits for a person, or read it again later.';

export const executeTool: Tool = {
  operation: 'execute',
  description:
    'Give a task to a coding agent; start, enqueue, retry, stop or fork a run, open its workspace, tell its agent ' +
    'something, or decide on a waiting step. A decision is recorded as that of the person you work for: make one ' +
    'only when they have said so, and send the attemptId that you read.',
  annotations: { destructiveHint: true, openWorldHint: false },
  input: schema,
  required: ['action', 'name'],
  async run(call, given, echo): Promise<Answer> {
    const input = executeInput(given, echo);
    const { action } = input;
    if (action === 'init' || action === 'doctor') return setUp(call, input);
    if (input.print) return printPlan(call, input);
    if (input.each ?? input.issues ?? input.parallel) return doEach(call, input);
    const { run, decided, fields } = await act(call, action, input);
    const runLink = linkTo({ target: 'run', name: run.name, dagRunId: run.id });
    const logsLink = linkTo({ target: 'run_logs', name: run.name, dagRunId: run.id });
    const after = input.wait
      ? await waitFor(call, run.key, input.waitTimeoutSeconds)
      : { subscribe: SUBSCRIBE, ...(decided && (await statusNow(call, run.key))) };
    return {
      text: `Dagu execute action completed.${decided ? ` ${decided}` : ''}`,
      attached: [runLink, logsLink],
      fields: { dagName: run.name, dagRunId: run.id, runUri: runLink.uri, logsUri: logsLink.uri, ...fields, ...after },
    };
  },
};

async function act(
  call: Call,
  action: Exclude<ExecuteInput['action'], 'init' | 'doctor'>,
  typed: ExecuteInput,
): Promise<ActionResult> {
  const { name, dagRunId } = typed;
  const isNew = action === 'start' || action === 'enqueue' || action === 'do';
  const input = isNew ? typed : { ...typed, name: await resolveRunName(call.engine, name, dagRunId) };
  if (action === 'approve') return decideStep(call, input, 'complete');
  if (action === 'push_back') return decideStep(call, input, 'push-back');
  if (action === 'reject') return decideStep(call, input, 'reject');
  return { start, enqueue, do: doTask, retry, stop, tell, fork, open }[action](call, input);
}

/** The action has been done, so nothing that goes wrong from here on may make the call look failed. */
async function statusNow({ engine }: Call, key: string): Promise<Fields> {
  const row = await runByKey(engine, key).catch(() => undefined);
  return row ? statusView(row) : {};
}

async function waitFor(call: Call, key: string, seconds = 60): Promise<Fields> {
  const { engine, signal } = call;
  // `AbortSignal.any` holds a timeout's signal weakly, and one that is collected never fires.
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), seconds * 1000);
  try {
    const row = await untilResting(engine, key, AbortSignal.any([signal, late.signal]));
    if (row) return { completed: isFinished(row.status), ...statusView(row), run: await runDetail(engine, row) };
    if (signal.aborted) return { completed: false, waitError: 'the wait was interrupted' };
    return { completed: false, ...(await statusNow(call, key)) };
  } catch (error) {
    return { completed: false, waitError: asToolError(engine, 'read', error).message };
  } finally {
    clearTimeout(timer);
  }
}
