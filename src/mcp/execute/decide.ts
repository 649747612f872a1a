import { attemptMark } from '../../run/decisions.ts';
import { openRound, type StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import { stepStatuses } from '../../run/status.ts';
import { actorOf, RUN } from '../../services/access/roles.ts';
import { findNode } from '../../services/logs/find-log.ts';
import { type DecideRequest, decide, ResumeFailure } from '../../services/runs/decide.ts';
import { findRun, readRun } from '../../services/runs/read-runs.ts';
import { taskOf } from '../../workflow/step.ts';
import { badInput, blameField, ToolError } from '../errors.ts';
import { type Call, requireAccess } from '../tool.ts';
import type { ExecuteInput } from './input.ts';
import type { ActionResult } from './runs.ts';

const PAST = { complete: 'approved', reject: 'rejected', 'push-back': 'pushed back' };

export async function decideStep(call: Call, input: ExecuteInput, verb: DecideRequest['verb']): Promise<ActionResult> {
  const { engine } = call;
  const { name, dagRunId, subDAGRunId, stepName = '', inputs = {} } = input;
  const run = { name, id: dagRunId, childId: subDAGRunId };
  const state = await readRun(engine, await findRun(engine, run));
  const node = await waitingStep(state, input);
  requireAccess(call, RUN);

  const isTask = taskOf(node.step) !== undefined;
  if (isTask && verb === 'reject') {
    throw badInput('action', 'A human task cannot be rejected; push it back, or stop the run.');
  }
  if (!isTask && Object.values(inputs).some((value) => typeof value !== 'string')) {
    throw badInput('inputs', "The values of an approval gate's inputs must be strings.");
  }
  const request: DecideRequest = {
    run,
    verb,
    on: isTask ? 'task' : 'approval',
    step: (isTask && node.step.id) || node.id,
    actor: actorOf(call.caller),
    senderMarks: await call.caller.marks?.(),
    answer: { json: inputs },
    reason: input.reason,
    candidate: input.candidate,
    fromRound: input.fromRound,
    remember: input.remember,
    expected: { iteration: input.expectedIteration, round: input.expectedRound },
    roundSeen: node.rounds.length,
  };
  if ((input.expectedRound ?? node.rounds.length) !== node.rounds.length) {
    const message = `Step ${stepName} is in round ${node.rounds.length}, not ${input.expectedRound}; read it again.`;
    throw new ToolError('conflict', message, 'expectedRound');
  }
  const { isRepeat, warning } = await blameField('inputs', ['invalid', 'too-large'], () =>
    decide(engine, request),
  ).catch((error) => {
    if (!(error instanceof ResumeFailure)) throw error;
    throw new ToolError('resource_unavailable', error.message, undefined, { decisionStored: true });
  });
  if (isRepeat) throw new ToolError('conflict', `Step ${stepName} has just been ${PAST[verb]}.`);
  return {
    run: state.origin.root ?? state.origin,
    decided: `Step ${stepName} was ${PAST[verb]}.`,
    fields: { stepName, subDAGRunId, warning },
  };
}

/** In the order in which Dagu checks, with the details that its clients read. */
async function waitingStep(state: RunState, { attemptId, stepName = '' }: ExecuteInput): Promise<StepNode> {
  const current = attemptMark(state);
  if (attemptId !== undefined && attemptId !== current) {
    const message = 'The run has changed since that attemptId was read; read it again before deciding.';
    throw new ToolError('conflict', message, 'attemptId', { attemptId: current });
  }
  const node = await blameField('stepName', ['not-found'], () => findNode(state, stepName));
  if (openRound(node)) return node;
  const details = { stepStatus: stepStatuses.indexOf(node.status), stepStatusLabel: node.status };
  const hint = node.status === 'waiting' ? ' What waits is inside it; see `waiting` in the run.' : '';
  const message = `Step ${stepName} is not waiting for a decision (status: ${node.status}).${hint}`;
  throw new ToolError('conflict', message, undefined, details);
}
