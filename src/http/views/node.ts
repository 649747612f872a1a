import { isChatMemory } from '../../actions/chat/history.ts';
import { type AttemptRecord, type ChildLink, openRound, type StepNode } from '../../run/node.ts';
import { roundWork } from '../../run/round-work.ts';
import type { RunState } from '../../run/state.ts';
import { isActive, isFinished, stepStatuses } from '../../run/status.ts';
import { logsOf } from '../../run/step-context.ts';
import { viewUsage } from '../../run/usage-view.ts';
import { outputsOf } from '../../values/outputs/publish.ts';
import { timeText } from '../../values/time-text.ts';
import type { Attempt, Node, Round, SubRun } from '../schemas/nodes.ts';
import { stepView } from './step.ts';
import { spanView } from './time.ts';

export function nodeView(state: RunState, node: StepNode, isRunInterrupted: boolean): Node {
  const { pass, status, attempts } = node;
  const logs = logsOf(state, node);
  const outputs = { ...pass.published?.variables, ...outputsOf(pass.published ?? {}) };
  return {
    nodeId: node.id,
    step: stepView(node.step),
    dependsOn: node.dependencies.map(({ id }) => id),
    status: stepStatuses.indexOf(status),
    statusLabel: status,
    interrupted: isRunInterrupted && isActive(status),
    ...spanView(pass.startedAt, pass.endedAt),
    stdout: logs?.stdout ?? '',
    stderr: logs?.stderr ?? '',
    retryCount: pass.retries,
    doneCount: new Set(
      attempts.filter((each) => each.logs === pass.logs && each.result).map((each) => each.repeatIndex),
    ).size,
    error: pass.error,
    pausedUntil: pass.stage?.is === 'paused' ? timeText(pass.stage.until) : undefined,
    limitReached: pass.limitReached ?? false,
    outputs: Object.keys(outputs).length > 0 ? outputs : undefined,
    usage: viewUsage(node.spend),
    attempts: attempts.map(attemptView),
    rounds: roundViews(state, node),
    loopItems: pass.loop?.entries.map(({ key }, index) => ({
      index,
      key,
      nodeIds: [...(pass.loop?.items[index]?.nodes.values() ?? [])].map(({ id }) => id),
    })),
    hasMessages: node.step.body.kind === 'director' || isChatMemory(pass.result?.memory) || undefined,
    ...childViews(node),
    ...decisionView(node),
    ...pushBackView(node),
  };
}

function attemptView(record: AttemptRecord, index: number): Attempt {
  const { iteration, repeatIndex, startedAt, endedAt, result, spend, denials, changes } = record;
  const { outcome, exitCode, error } = result ?? {};
  return {
    number: index + 1,
    iteration,
    repeatIndex,
    ...spanView(startedAt, endedAt),
    outcome,
    exitCode,
    error,
    usage: viewUsage(spend),
    denials,
    changes,
  };
}

function roundViews(state: RunState, node: StepNode): Round[] {
  return node.rounds.map((round) => {
    const { number, iteration, prompt, decision } = round;
    return {
      number,
      iteration,
      openedAt: timeText(round.openedAt),
      prompt,
      artifacts: [...round.artifacts],
      isOpen: !state.halt && !isFinished(state.status) && round === openRound(node),
      usage: roundWork(state, node, round).usage,
      decision: decision && {
        kind: decision.kind,
        by: decision.actor.name,
        byId: decision.actor.id,
        at: timeText(decision.at),
        input: decision.input,
      },
    };
  });
}

function childViews({ pass, attempts }: StepNode): Pick<Node, 'subRuns' | 'subRunsRepeated'> {
  if (pass.children.size === 0) return {};
  // An attempt that goes on after a wait is still the one that started its children.
  const lastFinished = attempts.slice(0, -1).findLast(({ result }) => result?.outcome !== 'waiting')?.operation ?? 0;
  const view = ({ id, name, params }: ChildLink): SubRun => ({ dagRunId: id, dagName: name, params });
  const links = [...pass.children.values()];
  return {
    subRuns: links.filter(({ operation }) => operation > lastFinished).map(view),
    subRunsRepeated: links.filter(({ operation }) => operation <= lastFinished).map(view),
  };
}

function decisionView({ rounds, status, step, pass }: StepNode): Partial<Node> {
  const decision = rounds.at(-1)?.decision;
  if (!decision || (status !== 'succeeded' && status !== 'rejected')) return {};
  const { name, id } = decision.actor;
  const at = timeText(decision.at);
  if (step.body.kind === 'task') return { humanTaskCompletedBy: name, humanTaskCompletedById: id };
  if (status === 'rejected') return { rejectedAt: at, rejectedBy: name, rejectedById: id, rejectionReason: pass.error };
  return { approvedAt: at, approvedBy: name, approvedById: id, approvalInputs: decision.input };
}

function pushBackView({ stamp, rounds }: StepNode): Partial<Node> {
  if (!stamp) return {};
  const actorIds = new Map(rounds.map(({ decision }) => [decision?.at, decision?.actor.id]));
  return {
    approvalIteration: stamp.latest.iteration,
    pushBackInputs: stamp.latest.inputs,
    pushBackHistory: stamp.history.map((entry) => ({ ...entry, byId: actorIds.get(entry.at), at: timeText(entry.at) })),
  };
}
