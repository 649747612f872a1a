import { displayName } from '../../workflow/full-name.ts';
import { countText, usdText } from '../spend.ts';
import type { Figures, Waiting } from './figures.ts';
import type { Group } from './report.ts';

/** A figure as people read it, and the counts behind it. There is no `value` when there was nothing to measure. */
export interface Reading {
  readonly value?: string;
  readonly basis?: string;
}

export const UNKNOWN = 'unknown';

export function readAtOnce({ acceptedAtOnce: { rate, count, of } }: Figures): Reading {
  return rate === null ? {} : { value: percentText(rate), basis: `${countText(count)} of ${countText(of)}` };
}

export function readRounds({ rounds: { mean, runs } }: Figures): Reading {
  return mean === null ? {} : { value: mean.toFixed(1), basis: runsText(runs) };
}

export function readCost({ outcomes, cost }: Figures): Reading {
  const { usdPerAccepted, usd, accepted, runs, of, estimated } = cost;
  const about = estimated > 0 ? 'about ' : '';
  const covered = runs < of ? `${countText(runs)} of ${runsText(of)}` : runsText(runs);
  const divisor = accepted > 0 && accepted < runs ? `, ${countText(accepted)} of them accepted` : '';
  const basis = usd === null ? undefined : `${about}${usdText(usd)} in ${covered}${divisor}`;
  if (usdPerAccepted !== null) return { value: about + usdText(usdPerAccepted), basis };
  return { value: outcomes.accepted > 0 ? UNKNOWN : undefined, basis };
}

export function readWaiting({ medianMs, runs }: Waiting, durationText: (ms: number) => string): Reading {
  return medianMs === null ? {} : { value: durationText(medianMs), basis: runsText(runs) };
}

/** `3 accepted, 1 failed` */
export function describeOutcomes({ outcomes }: Figures): string {
  return Object.entries(outcomes)
    .flatMap(([outcome, count]) => (count > 0 ? `${countText(count)} ${outcome}` : []))
    .join(', ');
}

/** A workflow keeps its full name if another in the list would read the same. */
export function workflowLabel(name: string, groups: readonly Group[]): string {
  const label = displayName(name);
  return groups.some((other) => other.name !== name && displayName(other.name ?? '') === label) ? name : label;
}

export function runsText(count: number): string {
  return `${countText(count)} ${count === 1 ? 'run' : 'runs'}`;
}

export function percentText(rate: number): string {
  return `${Math.round(rate * 100)}%`;
}
