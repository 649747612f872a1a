import type { Actor } from '../events.ts';
import type { Round, StepNode } from '../node.ts';
import type { RunState } from '../state.ts';

/** The earlier round whose files this one went on from, or 0 for the first round. */
export function basedOn({ rounds }: { readonly rounds: readonly Round[] }, number: number): number {
  return rounds[number - 2]?.decision?.fromRound ?? number - 1;
}

/**
 * The round to compare this one with by default, or 0 for the start of the work: the last whose files the reader has
 * judged. An approval that only the landing set aside counts for every reader.
 */
export function compareFrom(node: StepNode, number: number, isReader: (actor?: Actor) => boolean): number {
  const judged = node.rounds
    .slice(0, number - 1)
    .findLast(
      ({ decision, outdated, number: earlier }) =>
        isReader(decision?.actor ?? outdated?.actor) || (outdated?.cause && earlier === number - 1),
    );
  return judged ? basedOn(node, judged.number + 1) : 0;
}

/** How a round came about, in sentences, where that was not by an ordinary push-back. */
export function roundNotes({ workspace }: RunState, node: StepNode, { number }: Round): string[] {
  const { decision, outdated } = node.rounds[number - 2] ?? {};
  const fork = workspace?.forkedFrom;
  const approval = `Round ${number - 1} was approved, but ${outdated?.reason}.`;
  return [
    fork?.node === node.id && fork.round === number && `This run is a fork of run ${fork.id}, at this round.`,
    outdated?.cause === 'returned' && `${approval} The landing sent the work back, and it needs approval again.`,
    outdated?.cause === 'hook' && `${approval} Nothing has landed, and the hook's change needs approval too.`,
    decision?.fromRound &&
      decision.fromRound < number - 1 &&
      `${decision.actor.name} went back to round ${decision.fromRound}, so this round goes on from its files, not from those of round ${number - 1}.`,
  ].flatMap((note) => note || []);
}
