import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyAgentFact, applyAgentRetry } from './apply.ts';
import { Director, workflow } from './director.fixture.ts';
import { afterOverflow } from './next-move.ts';
import { initialAgentState } from './state.ts';

const set = (task, status, reason = undefined) => ['set_task_status', { task, status, reason }];

test('the catalog has the steps in order, then the control tools, and no command', () => {
  const { tools } = new Director().rules.catalog;
  expect(tools.map(({ name }) => name)).toEqual(['probe', 'set_task_status_2', 'look', 'ask_user', 'set_task_status']);
  expect(tools[2].description).toContain('Is ${X} fine?');
  expect(JSON.stringify(tools)).not.toContain('secret-command');
});

test.each([
  [['nope'], 'no such action "nope". Available: probe, ', true],
  [['probe', '{'], 'could not decode arguments', true],
  [['probe', { prompt: 'Fix the tests' }], 'action "probe" takes no arguments, so it was not run', true],
  [['ask_user', '[]'], 'could not decode arguments', true],
  [['ask_user', { question: ' ' }], 'requires a question', true],
  [set('', 'completed'), 'requires a task name', true],
  [set('a', 'done'), '"done" is not a task status', true],
  [set('constructor', 'completed'), 'unknown task "constructor". Declared: a, b', false],
  [set('a', 'open'), 'task "a" is already open', false],
])('%j is refused, at the cost of a turn', (call, fragment, hasEvent) => {
  const director = new Director();
  expect(director.turn([call])).toEqual({ is: 'ask-model' });
  expect(director.results()[0]).toMatch(/^Error: /);
  expect(director.results()[0]).toContain(fragment);
  expect(director.state.turns).toBe(1);
  expect(director.state.timeline.map(({ kind }) => kind)).toEqual(hasEvent ? ['rejected'] : []);
});

test('one action at its cap refuses a whole batch', () => {
  const director = new Director();
  for (let run = 0; run < 5; run += 1) director.turn([['probe', '']]);
  director.turn([['look'], ['probe']]);
  expect(director.results().at(-2)).toMatch(/^Error: action batch rejected: .*has already run 5 times/);
  expect(director.state.runs.has('look')).toBe(false);
});

test('a batch of thousands of bad calls stores its reason once', () => {
  const director = new Director();
  director.turn([['x'.repeat(100_000)], ...Array.from({ length: 5000 }, () => ['probe'])]);
  expect(director.results()).toHaveLength(5001);
  expect(JSON.stringify(director.facts.slice(1)).length).toBeLessThan(1000);
});

test('every kind of result has its summary', () => {
  const director = new Director({ max_context_tokens: 100, observation_keep_recent: 1 });
  director.turn([['ask_user', { question: 'Why?' }]]);
  director.turn([set('a', 'skipped', ` not\n needed ${'é'.repeat(200)}`)]);
  director.turn([set('a', 'open')]);
  director.report = { status: 'failed', error: 'exit status 1\nrecent stderr (tail):\nnoise', children: [] };
  for (const call of [['probe'], ['probe'], set('a', 'open'), ['look']]) director.turn([call]);
  expect(director.results()).toEqual([
    'turn 1: ask_user → succeeded',
    `turn 2: task a → skipped (not needed ${'é'.repeat(114)})`,
    'turn 3: task a → open',
    'turn 4: probe → failed (exit status 1)',
    'turn 5: probe (attempt 2) → failed (exit status 1)',
    'turn 6: set_task_status → rejected (task "a" is already open)',
    'status: failed\nerror: exit status 1\n',
  ]);
});

test('an overflow has nothing to gain once everything is compacted', () => {
  const director = new Director();
  director.turn([['probe']]);
  director.record(afterOverflow(director.state, director.rules.limits));
  expect(afterOverflow(director.state, director.rules.limits)).toBeUndefined();
});

test('failing a goal needs no check, and a retry reopens only goals that ended the run', () => {
  const director = new Director();
  director.passesCheck = false;
  director.turn([set('b', 'failed', 'Stuck.')]);
  applyAgentRetry(director.state, 0);
  expect(director.turn([set('a', 'failed')])).toEqual({ is: 'end', error: 'agent could not achieve: a; b (Stuck.)' });
  applyAgentRetry(director.state, 0);
  expect([...director.state.goals.values()].map(({ status }) => status)).toEqual(['open', 'open']);
});

const anyCall = fc.oneof(
  fc.tuple(fc.constantFrom('probe', 'look', 'set_task_status_2', 'nope'), fc.constantFrom('', '{}', '{')),
  fc.tuple(fc.constant('ask_user'), fc.record({ question: fc.string({ maxLength: 1 }) })),
  fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('completed', 'open', 'failed')).map(([a, b]) => set(a, b)),
);
const anyTurn = fc.record({
  calls: fc.oneof(fc.tuple(anyCall), fc.tuple(anyCall), fc.array(anyCall, { maxLength: 3 })),
  cutOff: fc.constantFrom(undefined, undefined, undefined, 'cut off'),
  passesCheck: fc.boolean(),
  overflows: fc.constantFrom(false, false, false, true),
});

test('whatever a model replies, each call gets one result, no summary expands, and the facts hold it all', () => {
  const property = fc.property(fc.array(anyTurn, { maxLength: 40, size: 'max' }), fc.nat(3), (turns, keep) => {
    const director = new Director({ max_context_tokens: 1, observation_keep_recent: keep, max_tool_iterations: 30 });
    for (const { calls, cutOff, passesCheck, overflows } of turns) {
      const before = director.results();
      director.passesCheck = passesCheck;
      const compaction = overflows && afterOverflow(director.state, director.rules.limits);
      if (compaction) director.record(compaction);
      const move = director.turn(calls, cutOff);
      const after = director.results();
      expect(before.filter((text, index) => text.startsWith('turn ') && text !== after[index])).toEqual([]);
      if (move.is === 'end') break;
      expect(director.state.messages.at(-1).role).not.toBe('assistant');
    }

    const { messages, runs, turns: taken } = director.state;
    const due = messages.flatMap((message) =>
      message.role === 'tool' ? [] : ['', ...(message.calls ?? []).map(({ id }) => id)],
    );
    expect(messages.map(({ callId = '' }) => callId)).toEqual(due);
    expect(Math.max(0, ...runs.values())).toBeLessThanOrEqual(5);
    expect(taken).toBeLessThanOrEqual(30);

    const replayed = initialAgentState(workflow.goals);
    for (const fact of director.facts) applyAgentFact(replayed, fact);
    expect(replayed).toEqual(director.state);
  });
  fc.assert(property, { seed: 11, numRuns: 80 });
});
