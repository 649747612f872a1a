import { roundUsd } from '../spend.ts';
import type { Outcome, PieceOfWork } from './piece-of-work.ts';

/** Each figure comes with the counts that it rests on. One that is not known is null. */
export interface Figures {
  readonly runs: number;
  readonly outcomes: Readonly<Record<Outcome, number>>;
  readonly acceptedAtOnce: { readonly rate: number | null; readonly count: number; readonly of: number };
  readonly rounds: { readonly mean: number | null; readonly runs: number };
  readonly cost: {
    readonly usdPerAccepted: number | null;
    readonly usd: number | null;
    readonly accepted: number;
    readonly runs: number;
    readonly of: number;
    readonly estimated: number;
  };
  readonly waitingForAgents: Waiting;
  readonly waitingForPeople: Waiting;
}

export interface Waiting {
  readonly medianMs: number | null;
  readonly totalMs: number | null;
  readonly runs: number;
}

export function figuresOf(work: readonly PieceOfWork[]): Figures {
  const outcomes = { accepted: 0, rejected: 0, dropped: 0, failed: 0, unreviewed: 0 };
  for (const { outcome } of work) outcomes[outcome] += 1;
  const reviewed = work.filter(({ rounds }) => rounds !== undefined);
  const rounds = reviewed.filter(isAccepted).flatMap((each) => each.rounds ?? []);
  const atOnce = rounds.filter((count) => count === 1).length;
  return {
    runs: work.length,
    outcomes,
    acceptedAtOnce: { rate: ratio(atOnce, reviewed.length), count: atOnce, of: reviewed.length },
    rounds: { mean: ratio(sum(rounds), rounds.length), runs: rounds.length },
    cost: costOf(work.filter(({ outcome }) => outcome !== 'unreviewed')),
    waitingForAgents: waitingOf(work.flatMap(({ agentMs }) => agentMs ?? [])),
    waitingForPeople: waitingOf(work.flatMap(({ peopleMs }) => peopleMs ?? [])),
  };
}

/** A run whose cost is unknown is left out of both the sum and the divisor, so that it does not count as free. */
function costOf(work: readonly PieceOfWork[]): Figures['cost'] {
  const priced = work.filter(({ usd }) => usd !== undefined);
  const usd = sum(priced.flatMap((each) => each.usd ?? []));
  const accepted = priced.filter(isAccepted).length;
  return {
    usdPerAccepted: accepted > 0 ? roundUsd(usd / accepted) : null,
    usd: priced.length > 0 ? roundUsd(usd) : null,
    accepted,
    runs: priced.length,
    of: work.length,
    estimated: priced.filter(({ isEstimate }) => isEstimate).length,
  };
}

function waitingOf(times: readonly number[]): Waiting {
  if (times.length === 0) return { medianMs: null, totalMs: null, runs: 0 };
  const half = times.length / 2;
  const middle = [...times].sort((a, b) => a - b).slice(Math.ceil(half) - 1, Math.floor(half) + 1);
  return { medianMs: Math.round(sum(middle) / middle.length), totalMs: Math.round(sum(times)), runs: times.length };
}

function isAccepted({ outcome }: PieceOfWork): boolean {
  return outcome === 'accepted';
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function ratio(part: number, whole: number): number | null {
  return whole > 0 ? part / whole : null;
}
