import { expect, test } from 'vitest';
import { figuresOf } from './figures.ts';
import { reportOf } from './report.ts';
import { readCost, workflowLabel } from './words.ts';

const NOW = Date.parse('2027-03-10T12:00:00Z');
const run = (more = {}) => ({ workflow: 'do', endedAt: NOW, outcome: 'accepted', isEstimate: false, ...more });

test('each figure rests on the runs that can say something about it', () => {
  const figures = figuresOf([
    run({ rounds: 1, usd: 1, agentMs: 10, peopleMs: 100 }),
    run({ rounds: 4, usd: 2, agentMs: 20, peopleMs: 300 }),
    run({ rounds: 1, agentMs: 90 }),
    run({ outcome: 'rejected', rounds: 2, usd: 3, isEstimate: true }),
    run({ outcome: 'dropped' }),
    run({ outcome: 'unreviewed', usd: 50 }),
  ]);
  expect(figures).toEqual({
    runs: 6,
    outcomes: { accepted: 3, rejected: 1, dropped: 1, failed: 0, unreviewed: 1 },
    acceptedAtOnce: { rate: 0.5, count: 2, of: 4 },
    rounds: { mean: 2, runs: 3 },
    cost: { usdPerAccepted: 3, usd: 6, accepted: 2, runs: 3, of: 5, estimated: 1 },
    waitingForAgents: { medianMs: 20, totalMs: 120, runs: 3 },
    waitingForPeople: { medianMs: 200, totalMs: 400, runs: 2 },
  });
  expect(readCost(figures)).toEqual({ value: 'about $3.00', basis: 'about $6.00 in 3 of 5 runs, 2 of them accepted' });
});

test('what is unknown is null, and what was free is zero', () => {
  const unknown = figuresOf([run()]);
  expect(unknown).toMatchObject({
    acceptedAtOnce: { rate: null },
    rounds: { mean: null },
    cost: { usdPerAccepted: null, usd: null },
    waitingForPeople: { medianMs: null, totalMs: null },
  });
  expect(readCost(unknown).value).toBe('unknown');
  expect(readCost(figuresOf([run({ usd: 0 })])).value).toBe('$0.00');
});

test('every run is in one group of each kind, and in one day or week', () => {
  const endedAt = Date.parse('2027-03-08T00:00:00Z');
  const work = [run({ agent: 'claude', endedAt }), run({ agent: 'claude', endedAt: NOW + 1e9 }), run()];
  const daily = reportOf(work, NOW, 3);
  expect(daily.since).toBe('2027-03-08T00:00:00Z');
  expect(daily.byAgent).toMatchObject([
    { name: 'claude', runs: 2 },
    { name: null, runs: 1 },
  ]);
  expect(daily.overTime.map(({ start, runs }) => `${start} ${runs}`)).toEqual([
    '2027-03-08 1',
    '2027-03-09 0',
    '2027-03-10 2',
  ]);
  const weeks = reportOf([...work, run({ endedAt: endedAt - 1 })], NOW, 46).overTime;
  expect(weeks.map(({ start }) => start).slice(0, 2)).toEqual(['2027-01-24', '2027-01-25']);
  expect(weeks.slice(-2)).toMatchObject([
    { start: '2027-03-01', runs: 1 },
    { start: '2027-03-08', runs: 3 },
  ]);
});

test('two repositories with one folder name stay apart', () => {
  const groups = ['do@shop-aaaaaa', 'do@shop-bbbbbb', 'do@blog-cccccc'].map((name) => ({ name }));
  expect(groups.map(({ name }) => workflowLabel(name, groups))).toEqual([
    'do@shop-aaaaaa',
    'do@shop-bbbbbb',
    'do in blog',
  ]);
});
