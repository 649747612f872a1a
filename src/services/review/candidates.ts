import { awaitingChoice, impliedCandidate, showing } from '../../run/best-of.ts';
import { WORKSPACE } from '../../run/workspace.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { Refusal } from '../../values/failure.ts';
import type { Subject } from './read-reviews.ts';

/** The subject with one candidate's files as those of this round. Throws if several are on offer and none is named. */
export function ofCandidate(subject: Subject, number: number, asked?: number): Subject {
  const { state, node } = subject;
  const round = node.rounds[number - 1];
  const candidate = asked ?? (round && impliedCandidate(round));
  if (!round || candidate === undefined) return subject;
  return { state, node: { ...node, rounds: node.rounds.with(number - 1, showing(round, candidate)) } };
}

/** A candidate's files take the place of the workspace's, which must not hold an edit that would be lost. */
export async function checkChoiceErasesNothing(engine: Engine, { state, node }: Subject): Promise<void> {
  const tree = awaitingChoice(node)?.pass.loop?.copiedTree;
  if (!tree) return;
  const { driftOf } = await import('../../runtime/steps/drift.ts');
  const drift = await driftOf(engine, state, { checkout: WORKSPACE, tree });
  if (!drift) return;
  const edited = `${drift.paths.join(', ') || 'files'} changed in the workspace, which holds no candidate yet`;
  throw new Refusal('conflict', `${edited}; choosing one would erase that, so undo it first`);
}
