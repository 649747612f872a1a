import { ancestorsOf } from '../graph.ts';
import { launchesBetween, type RoundLaunches } from '../launch-reports.ts';
import { type LessonChoice, lessonsHad } from '../lessons/lessons.ts';
import { type AttemptRecord, type Round, type StepNode, withEnclosing } from '../node.ts';
import { sumSpend, type UsageView, viewUsage } from '../spend.ts';
import type { RunState } from '../state.ts';
import { type MessageView, messagesBefore } from './message-view.ts';

/** What models and coding agents did on the way to one round. */
export interface RoundWork extends RoundLaunches {
  readonly usage?: UsageView;
  readonly denials: readonly { readonly step: string; readonly denial: string }[];
  /** The coding-agent steps that worked in a git checkout, and changed no file in any attempt. */
  readonly idleSteps: readonly string[];
  /** What people told coding agents since the task's previous round. */
  readonly told: readonly MessageView[];
  /** What the run's agents and critics had been given by then. */
  readonly lessons: LessonChoice;
}

/** The work upstream of the task since the previous round, of this task or of an earlier one, that covered it. */
export function roundWork(state: RunState, task: StepNode, round: Pick<Round, 'operation'>): RoundWork {
  const told = messagesBefore(state, task, round);
  const previous = task.rounds.findLast(({ operation }) => operation < round.operation);
  const launches = launchesBetween(state.ledger.launches.values(), previous?.operation ?? -1, round.operation);
  const lessons = lessonsHad(state.workspace?.lessons, round);
  if (!state.ledger.total) return { ...launches, denials: [], idleSteps: [], told, lessons };
  const before = state.workflow.type === 'agent' ? new Set(state.steps.nodes.values()) : ancestorsOf(task).add(task);
  const covered = new Map<StepNode, number>();
  for (const gate of before) {
    const last = gate.rounds.findLast(({ operation }) => operation < round.operation);
    if (!last) continue;
    for (const node of state.workflow.type === 'agent' ? before : ancestorsOf(gate).add(gate)) {
      covered.set(node, Math.max(covered.get(node) ?? 0, last.operation));
    }
  }
  const attemptsOf = (node: StepNode, owner = node): AttemptRecord[] =>
    node.attempts.filter(({ operation }) => operation > (covered.get(owner) ?? 0) && operation < round.operation);
  const isIdle = (node: StepNode): boolean => {
    const owner = withEnclosing(node).find((each) => before.has(each));
    // Attempts that never started their agent are ignored.
    const attempts = owner ? attemptsOf(node, owner).filter(({ spend }) => spend) : [];
    return attempts.length > 0 && attempts.every(({ changes }) => changes?.count === 0);
  };
  const attempts = [...before].flatMap((node) => attemptsOf(node).map((record) => ({ step: node.id, record })));
  attempts.sort((a, b) => a.record.operation - b.record.operation);
  return {
    ...launches,
    usage: viewUsage(sumSpend(attempts.map(({ record }) => record.spend))),
    denials: attempts.flatMap(({ step, record }) => record.denials?.map((denial) => ({ step, denial })) ?? []),
    idleSteps: [...state.nodes.values()].filter(isIdle).map(({ id }) => id),
    told,
    lessons,
  };
}
