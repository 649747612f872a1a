import { agentWaitsOf } from '../../run/agent-waits.ts';
import { openRound, type StepNode } from '../../run/node.ts';
import { viewUsage } from '../../run/spend.ts';
import type { RunState } from '../../run/state.ts';
import { isActive, isFinished, isSuccess, stepStatuses } from '../../run/status.ts';
import { logsOf } from '../../run/step-context.ts';
import { viewAgentWaits } from '../../run/views/agent-waits-view.ts';
import { publicId } from '../../run/views/attempts.ts';
import { viewChecks, viewRoundChecks } from '../../run/views/checks-view.ts';
import { describeArrival, messagesTo } from '../../run/views/message-view.ts';
import { roundWork } from '../../run/views/round-work.ts';
import { lastActivityOf } from '../../services/logs/last-activity.ts';
import { hasConversation } from '../../services/runs/conversations.ts';
import { outputsOf } from '../../values/outputs/publish.ts';
import { timeText } from '../../values/time.ts';
import { isCodingAgent, taskOf } from '../../workflow/step.ts';
import type { Node, Round } from '../schemas/nodes.ts';
import { attemptViews, subRunView } from './attempt.ts';
import { stepView } from './step.ts';
import { spanView } from './time.ts';

export function nodeView(state: RunState, node: StepNode, isRunInterrupted: boolean): Node {
  const { pass, status, attempts } = node;
  const logs = logsOf(state, node);
  const outputs = { ...pass.published?.variables, ...outputsOf(pass.published ?? {}) };
  return {
    nodeId: publicId(state, node) ?? node.id,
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
    shortfall: isSuccess(status) ? pass.result?.shortfall?.reason : undefined,
    pausedUntil: pass.stage?.is === 'paused' ? timeText(pass.stage.until) : undefined,
    ...viewAgentWaits(agentWaitsOf(state, node)),
    lastActivityAt: lastActivityOf(state, node),
    limitReached: pass.limitReached ?? false,
    outputs: Object.keys(outputs).length > 0 ? outputs : undefined,
    usage: viewUsage(node.spend),
    told: messagesTo(state, node),
    messageArrival: isCodingAgent(node.step) && isActive(status) ? describeArrival(state, node) : undefined,
    checks: node.checks && viewChecks(node),
    attempts: attemptViews(node),
    rounds: roundViews(state, node),
    loopItems: pass.loop?.entries.map(({ key }, index) => ({
      index,
      key,
      nodeIds: [...(pass.loop?.items[index]?.nodes.values() ?? [])].map(({ id }) => id),
    })),
    hasMessages: node.step.body.kind === 'director' || attempts.some(hasConversation) || undefined,
    ...childViews(node),
    ...decisionView(node),
    ...pushBackView(node),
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
      checks: round.checks && viewRoundChecks(state, round),
      isOpen: !state.halt && !isFinished(state.status) && round === openRound(node),
      usage: roundWork(state, node, round).usage,
      decision: decision && {
        kind: decision.kind,
        by: decision.actor.name,
        byId: decision.actor.id,
        at: timeText(decision.at),
        input: decision.input,
        fromRound: decision.fromRound,
      },
      outdated: round.outdated?.reason,
    };
  });
}

function childViews({ pass, attempts }: StepNode): Pick<Node, 'subRuns' | 'subRunsRepeated'> {
  if (pass.children.size === 0) return {};
  // An attempt that goes on after a wait is still the one that started its children.
  const lastFinished = attempts.slice(0, -1).findLast(({ result }) => result?.outcome !== 'waiting')?.operation ?? 0;
  const links = [...pass.children.values()];
  return {
    subRuns: links.filter(({ operation }) => operation > lastFinished).map(subRunView),
    subRunsRepeated: links.filter(({ operation }) => operation <= lastFinished).map(subRunView),
  };
}

function decisionView({ rounds, status, step, pass }: StepNode): Partial<Node> {
  const decision = rounds.at(-1)?.decision;
  if (!decision || (status !== 'succeeded' && status !== 'rejected')) return {};
  const { name, id } = decision.actor;
  const at = timeText(decision.at);
  if (taskOf(step)) return { humanTaskCompletedBy: name, humanTaskCompletedById: id };
  if (status === 'rejected') return { rejectedAt: at, rejectedBy: name, rejectedById: id, rejectionReason: pass.error };
  return { approvedAt: at, approvedBy: name, approvedById: id, approvalInputs: decision.input };
}

function pushBackView({ pushBackHistory: sent, rounds, iteration }: StepNode): Partial<Node> {
  if (!sent) return iteration > 0 ? { approvalIteration: iteration } : {};
  const actorIds = new Map(rounds.map(({ decision }) => [decision?.at, decision?.actor.id]));
  return {
    approvalIteration: iteration,
    pushBackInputs: sent.latest.inputs,
    pushBackHistory: sent.history.map((entry) => ({ ...entry, byId: actorIds.get(entry.at), at: timeText(entry.at) })),
  };
}
