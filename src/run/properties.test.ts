import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Refusal } from '../values/failure.ts';
import { fold } from './apply.ts';
import { approveGate, pushBackGate, rejectGate } from './approvals.ts';
import { completeTask, pushBackTask } from './decisions.ts';
import { forecast } from './forecast.ts';
import { actor, Machine, workflows } from './machine.fixture.ts';
import { isApproved } from './node.ts';
import { checkRetry, retryFact } from './retry.ts';
import { isActive, isFinished } from './status.ts';
import { openTasks } from './views/summary.ts';

const moves = fc.array(
  fc.record({
    kind: fc.oneof(
      { weight: 14, arbitrary: fc.constant('succeed') },
      { weight: 4, arbitrary: fc.constant('fail') },
      { weight: 5, arbitrary: fc.constant('complete') },
      { weight: 4, arbitrary: fc.constant('push-back') },
      { weight: 2, arbitrary: fc.constant('edit') },
      { weight: 2, arbitrary: fc.constantFrom('sleep', 'retry', 'retry', 'retry-step', 'adopt', 'stop', 'reject') },
    ),
    pick: fc.nat(),
  }),
  { minLength: 20, maxLength: 120, size: 'max' },
);

const shownTree = ({ rounds }) => rounds.at(-1).evidence.trees[0].tree;
const pickFrom = (items, pick) => [...items][pick % [...items].length];

/** A loop's attempt ends only when its body has, as in the engine. */
function work(machine, pick, succeeds) {
  const open = [...machine.state.operations.values()];
  const operation = pickFrom(
    open.filter(({ kind, node }) => kind !== 'attempt' || !node.pass.loop?.tally.active),
    pick,
  );
  if (!operation) return machine.sleep();
  const { kind, node, number, cancelled } = operation;
  if (kind === 'attempt' && node.step.body.kind === 'foreach' && !node.pass.loop && !cancelled) {
    machine.happen({
      type: 'loop.opened',
      operation: number,
      items: [1, 2, 3].map((value) => ({ key: `${value}`, value })),
    });
  } else {
    machine.end(operation, succeeds && !(cancelled && node?.pass.loop));
  }
  return true;
}

function decide(machine, { kind, pick }) {
  const { state } = machine;
  const node = pickFrom(state.waiting, pick);
  if (!node) return;
  const onTask = { complete: completeTask, 'push-back': pushBackTask };
  const onGate = { complete: approveGate, 'push-back': pushBackGate, reject: rejectGate };
  const request = { answer: { json: {} }, actor, expected: { round: node.rounds.length } };
  let fact = (node.step.approval ? onGate : onTask)[kind]?.(state, node, request);
  if (!fact) return;
  // Sometimes the decision is taken on a machine that cannot see the checkout.
  if (fact.type === 'task.completed' && shownTree(node) !== machine.tree && pick % 2 === 0)
    fact = { type: 'round.outdated', node: node.id, actor, reason: 'edited' };
  machine.record(fact);
  machine.afterDecision?.(fact);
  machine.resume();
}

function makeMove(machine, move) {
  const { state } = machine;
  const { kind, pick } = move;
  if (kind === 'succeed' || kind === 'fail') work(machine, pick, kind === 'succeed');
  else if (kind === 'sleep') machine.sleep();
  else if (kind === 'edit') machine.tree += state.status === 'running' ? 0 : 1;
  else if (kind === 'adopt') state.status === 'running' && machine.claim();
  else if (kind === 'stop') !isFinished(state.status) && machine.happen({ type: 'run.stopped' }).resume();
  else if (!kind.startsWith('retry')) decide(machine, move);
  else if (state.status !== 'running') {
    const retry =
      kind === 'retry' ? {} : { step: pickFrom(state.steps.nodes.keys(), pick), downstream: pick % 3 === 0 };
    checkRetry(state, retry);
    machine.record(retryFact(retry));
    machine.claim();
  }
}

/** Plays random moves on random workflows. `watch` hooks its checks into each machine, and counts what it checked. */
function holds(watch, atEnd = (_machine) => {}) {
  let checked = 0;
  const property = fc.property(workflows, moves, (document, script) => {
    const machine = new Machine(document);
    machine.tree = 1;
    watch(machine, document, () => checked++);
    machine.claim();
    for (const move of script) {
      try {
        makeMove(machine, move);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
    }
    for (let turn = 0; work(machine, 0, true); turn++) expect(turn).toBeLessThan(2000);
    atEnd(machine);
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 20_270_105), numRuns: Number(process.env.RUNS ?? 400) });
  return checked;
}

function isRefused(check) {
  try {
    check();
    return false;
  } catch (error) {
    if (error instanceof Refusal) return true;
    throw error;
  }
}

/** From the document alone, so that the checks do not lean on the machine's own graph. */
function upstreamOf(document, id) {
  const { depends } = document.steps.find((step) => step.id === id);
  return new Set(depends.flatMap((parent) => [parent, ...upstreamOf(document, parent)]));
}

const firstStart = (machine, event) =>
  event.type.endsWith('.started') && machine.state.steps.nodes.get(event.node)?.status === 'not_started';

/** The whole state as text. An object that comes up again is given by its number, since nodes refer to each other. */
function snapshot(state) {
  const seen = new Map();
  return JSON.stringify(state, (_key, value) => {
    if (typeof value !== 'object' || value === null) return value;
    if (seen.has(value)) return `#${seen.get(value)}`;
    seen.set(value, seen.size);
    return value instanceof Map || value instanceof Set ? [...value] : value;
  });
}

describe('over random graphs, outcomes and decisions', () => {
  test('no step starts before its dependencies allow, or beyond the cap', () => {
    const checked = holds((machine, document, count) => {
      let retried = false;
      machine.before = (event) => {
        if (event.type === 'run.retried' && event.step) retried = true;
        if (!firstStart(machine, event)) return;
        const active = [...machine.state.steps.nodes.values()].filter(({ status }) => isActive(status));
        expect(active.length).toBeLessThan(document.max_active_steps || Number.POSITIVE_INFINITY);
        expect(machine.state.halt).toBeUndefined();
        // A retry of a single step is the user's word against the dependencies.
        if (retried) return;
        for (const id of document.steps.find((step) => step.id === event.node).depends) {
          const rule = document.steps.find((step) => step.id === id).continue_on;
          const allowed = ['succeeded', rule?.failure && 'failed', rule?.skipped && 'skipped'];
          expect(allowed).toContain(machine.node(id).status);
          count();
        }
      };
    });
    expect(checked).toBeGreaterThan(200);
  });

  test('a push-back resets exactly the target and its descendants', () => {
    const checked = holds((machine, document, count) => {
      let passes = new Map();
      machine.before = (event) => {
        if (event.type === 'task.pushed-back')
          passes = new Map(document.steps.map(({ id }) => [id, machine.node(id).pass]));
      };
      machine.afterDecision = ({ type, target, node }) => {
        if (type !== 'task.pushed-back') return;
        const { iteration } = machine.node(node).pushBackHistory.latest;
        for (const { id } of document.steps) {
          const isMember = id === target || upstreamOf(document, id).has(target);
          const { pass, status, pushBackHistory } = machine.node(id);
          expect(pass !== passes.get(id)).toBe(isMember);
          if (isMember)
            expect([status, pass.result, pushBackHistory.latest.iteration]).toEqual([
              'not_started',
              undefined,
              iteration,
            ]);
        }
        count();
      };
    });
    expect(checked).toBeGreaterThan(100);
  });

  test('nothing after a task runs without its completion', () => {
    const checked = holds((machine, document, count) => {
      machine.before = (event) => {
        if (!firstStart(machine, event)) return;
        for (const id of upstreamOf(document, event.node)) {
          const { step, status, rounds, pass } = machine.node(id);
          if (step.body.kind !== 'task') continue;
          // The one way round a task is the author's: it was skipped, by a precondition of its own or upstream.
          if (status === 'skipped') expect(pass.startedAt === undefined || step.preconditions.length > 0).toBe(true);
          else expect([status, rounds.at(-1).decision.kind]).toEqual(['succeeded', 'completed']);
          count();
        }
      };
    });
    expect(checked).toBeGreaterThan(50);
  });

  test('work that follows approvals runs only on a tree that one of them showed', () => {
    let outdated = 0;
    const checked = holds((machine, document, count) => {
      machine.before = (event) => {
        if (event.type === 'drift-check.ended' && event.findings.some(({ reason }) => reason)) outdated++;
        if (event.type !== 'attempt.started' || !machine.state.steps.nodes.has(event.node)) return;
        const nodes = [event.node, ...upstreamOf(document, event.node)].map((id) => machine.node(id));
        const approvals = nodes.filter(({ rounds }) => rounds.length > 0);
        // Work that has been sent back answers to its own review, and no longer to the approvals before it.
        if (approvals.length === 0 || !approvals.every(isApproved)) return;
        expect(approvals.map(shownTree)).toContain(machine.tree);
        count();
      };
    });
    expect(Math.min(checked, outdated)).toBeGreaterThan(10);
  });

  test('no step has two operations open, so a reset step is stopped before it runs again', () => {
    const checked = holds((machine, _document, count) => {
      machine.before = (event) => {
        if (!event.type.endsWith('.started')) return;
        expect(machine.operationOf(event.node)).toBeUndefined();
        count();
      };
    });
    expect(checked).toBeGreaterThan(1000);
  });

  test('a forecast names the steps that a retry then runs, and the status that it ends with', () => {
    let checked = 0;
    const resultOf = () => ({ outcome: 'succeeded', exitCode: 0 });
    const retryAndCompare = (machine) => {
      const { state, workflow, journal, now } = machine;
      const retry =
        journal.length % 2 ? {} : { step: pickFrom(state.steps.nodes.keys(), now), downstream: now % 3 > 0 };
      if (!isFinished(state.status) || isRefused(() => checkRetry(state, retry))) return;
      machine.record(retryFact(retry));
      const copy = fold(workflow, journal);
      const foretold = forecast(copy, { now, resultOf }).map(({ id }) => id);

      const ran = new Set();
      let hasDrifted = false;
      machine.before = ({ type, node, findings }) => {
        if (type === 'attempt.started' || type === 'round.started') ran.add(node);
        hasDrifted ||= findings?.some(({ reason }) => reason);
      };
      machine.claim();
      while (!isFinished(state.status)) {
        if (!work(machine, 0, true)) decide(machine, { kind: 'complete', pick: 0 });
      }
      if (hasDrifted) return;
      // The items of a loop that starts afresh are not known beforehand.
      const known = [...ran].filter((id) => copy.nodes.has(id));
      expect([foretold.sort(), copy.status]).toEqual([known.sort(), state.status]);
      checked += 1;
    };
    holds(() => {}, retryAndCompare);
    expect(checked).toBeGreaterThan(50);
  });

  test('every run ends or waits, and folding its journal gives the live state', () => {
    holds(
      () => {},
      ({ state, workflow, journal }) => {
        expect(state.status === 'waiting' || isFinished(state.status)).toBe(true);
        expect([...state.nodes.values()].filter(({ status }) => isActive(status))).toEqual([]);
        expect(openTasks(state).length > 0).toBe(state.status === 'waiting');
        expect(snapshot(fold(workflow, JSON.parse(JSON.stringify(journal))))).toBe(snapshot(state));
      },
    );
  });
});
