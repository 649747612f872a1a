import type { Figures } from '../../../src/run/insights/figures.ts';
import { type Reading, readAtOnce, readCost, readRounds, readWaiting } from '../../../src/run/insights/words.ts';
import { formatDuration } from '../format/time.ts';

/** One of the five figures, as the tiles, the charts and the tables show it. */
export interface Measure {
  readonly title: string;
  readonly hint: string;
  readonly tone: 'success' | 'accent' | 'info' | 'warning';
  value(figures: Figures): number | null;
  read(figures: Figures): Reading;
}

export const atOnce: Measure = {
  title: 'Accepted at once',
  hint: 'Of the runs that a person judged',
  tone: 'success',
  value: ({ acceptedAtOnce }) => acceptedAtOnce.rate,
  read: readAtOnce,
};

export const rounds: Measure = {
  title: 'Rounds',
  hint: 'Mean, until acceptance',
  tone: 'accent',
  value: (figures) => figures.rounds.mean,
  read: readRounds,
};

export const cost: Measure = {
  title: 'Cost per accepted change',
  hint: 'Work that was not accepted included',
  tone: 'accent',
  value: (figures) => figures.cost.usdPerAccepted,
  read: readCost,
};

export const forAgents: Measure = {
  title: 'Waiting for agents',
  hint: 'Median of a run',
  tone: 'info',
  value: ({ waitingForAgents }) => waitingForAgents.medianMs,
  read: ({ waitingForAgents }) => readWaiting(waitingForAgents, formatDuration),
};

export const forPeople: Measure = {
  title: 'Waiting for people',
  hint: 'Median of a run',
  tone: 'warning',
  value: ({ waitingForPeople }) => waitingForPeople.medianMs,
  read: ({ waitingForPeople }) => readWaiting(waitingForPeople, formatDuration),
};

export const measures = [atOnce, rounds, cost, forAgents, forPeople];
