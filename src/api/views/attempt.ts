import type { AttemptRecord, ChildLink, StepNode } from '../../run/node.ts';
import { viewUsage } from '../../run/spend.ts';
import type { RunState } from '../../run/state.ts';
import { attemptStatus, childrenOfAttempt, itemsOfAttempt, publicId } from '../../run/views/attempts.ts';
import { viewChecks } from '../../run/views/checks-view.ts';
import { hasConversation } from '../../services/runs/conversations.ts';
import type { Attempt, AttemptContents, SubRun } from '../schemas/nodes.ts';
import { spanView } from './time.ts';

export function attemptViews(node: StepNode): Attempt[] {
  return node.attempts.map((record, index) => {
    const { iteration, repeatIndex, startedAt, endedAt, result, check, spend, denials, changes } = record;
    const { outcome, exitCode, error } = result ?? {};
    return {
      number: index + 1,
      iteration,
      repeatIndex,
      ...spanView(startedAt, endedAt),
      outcome,
      statusLabel: attemptStatus(node, record),
      exitCode,
      error,
      check,
      checks: record.judgement && viewChecks(node, record.judgement),
      usage: viewUsage(spend),
      denials,
      changes,
      hasMessages: hasConversation(record) || undefined,
    };
  });
}

export function subRunView({ id, name, params }: ChildLink): SubRun {
  return { dagRunId: id, dagName: name, params };
}

export function contentsView(state: RunState, owner: StepNode, record: AttemptRecord): AttemptContents {
  return {
    subRuns: childrenOfAttempt(owner, record).map((child) => ({
      ...subRunView(child),
      carriedOnBy: child.carriedOnBy,
    })),
    items: itemsOfAttempt(state, owner, record).map(({ key, steps }, index) => ({
      index,
      key,
      steps: steps.map(({ node, status, attempt }) => ({
        name: node.step.name,
        nodeId: publicId(state, node),
        statusLabel: status,
        attempt,
      })),
    })),
  };
}
