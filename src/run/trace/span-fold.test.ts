import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventsToFork } from '../fork.ts';
import { actor, Machine, workflows } from '../machine.fixture.ts';
import { openRound } from '../node.ts';
import { retryFact } from '../retry.ts';
import { spendOf } from '../spend.ts';
import { isFinished } from '../status.ts';
import { carrierIn, carrierOf } from './context.ts';
import { SpanFold } from './span-fold.ts';

function spansOf({ workflow, journal: [created, ...events] }) {
  const fold = new SpanFold(workflow, created);
  return events.flatMap((event) => fold.read(event));
}

/** Each span as its name and outcome, indented under its parent. */
function outline(spans, parentId = undefined, indent = '') {
  return spans
    .filter((span) => span.parentId === parentId)
    .sort((a, b) => a.start - b.start)
    .flatMap(({ id, name, attributes, errorType }) => {
      const outcome = attributes['dag.status'] ?? attributes['step.status'] ?? attributes['reprise.outcome'];
      return [
        indent + [name, outcome, errorType && '!'].filter(Boolean).join(' '),
        ...outline(spans, id, `${indent}  `),
      ];
    });
}

function decide(machine, type, node = 'review', target = 'work') {
  machine.now += 1000;
  machine.record({ type, node, actor, target, input: {}, published: {} });
  return machine.resume();
}

const reviewed = {
  steps: [
    { id: 'work', run: 'work', retry_policy: { limit: 1, interval_sec: 1 } },
    { id: 'review', depends: 'work', action: 'human.task', with: { prompt: '?', push_back: { rewind_to: 'work' } } },
  ],
};

test('a run with a retried step and a push-back is one tree', () => {
  const machine = new Machine(reviewed).claim().play(({ number }) => number > 1);
  decide(decide(machine, 'task.pushed-back').play(), 'task.completed').play();
  expect(outline(spansOf(machine)).filter((line) => !line.includes('Queued'))).toEqual([
    'DAG: flow succeeded',
    '  Step: work succeeded',
    '    Attempt: work failed !',
    '    Attempt: work succeeded',
    '  Step: review reset',
    '    Evidence: review succeeded',
    '    Round: review pushed-back',
    '  Step: work succeeded',
    '    Attempt: work succeeded',
    '  Step: review succeeded',
    '    Evidence: review succeeded',
    '    Round: review completed',
  ]);
});

test('the retry of a run is a span under its first, and a command gets the span of its attempt', () => {
  const machine = new Machine({ steps: [{ id: 'work', run: 'work' }] }).claim().play(() => false);
  machine.record(retryFact());
  machine.claim().play();
  const spans = spansOf(machine);
  expect(outline(spans)).toEqual([
    'DAG: flow failed !',
    '  Step: work failed !',
    '    Attempt: work failed !',
    '  DAG: flow succeeded',
    '    Step: work succeeded',
    '      Attempt: work succeeded',
  ]);
  const { traceparent } = carrierOf({ ...machine.state, trace: { id: 'a'.repeat(32), isSampled: true } }, 1);
  expect(traceparent).toBe(`00-${'a'.repeat(32)}-${spans[0].id}-01`);
});

test('calls follow the GenAI conventions, and usage that is unknown is left out', () => {
  const machine = new Machine({ steps: [{ id: 'work', run: 'work' }] }).claim();
  const spend = spendOf({ tokens: { input: 10, output: 2, cached: 4 }, usd: 0.5 });
  const timing = { start: machine.now + 5, tools: [{ name: 'Bash', start: machine.now + 6, hasFailed: true }] };
  machine.now += 10;
  machine.record({ type: 'usage.recorded', operation: 1, source: 'gemini/flash', spend });
  machine.record({ type: 'usage.recorded', operation: 1, source: 'claude', launch: 1, spend: spendOf({}), timing });
  const [chat, tool, agent] = JSON.parse(JSON.stringify(spansOf(machine)));
  expect([chat.name, chat.isClient, chat.attributes]).toEqual([
    'chat flash',
    true,
    {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'gcp.gemini',
      'gen_ai.request.model': 'flash',
      'gen_ai.usage.input_tokens': 10,
      'gen_ai.usage.output_tokens': 2,
      'gen_ai.usage.cache_read.input_tokens': 4,
      'reprise.cost.usd': 0.5,
    },
  ]);
  expect(tool).toMatchObject({ name: 'execute_tool Bash', parentId: agent.id, end: machine.now, errorType: 'failed' });
  expect([agent.name, agent.end - agent.start]).toEqual(['invoke_agent claude', 5]);
  expect(Object.keys(agent.attributes).filter((key) => /usage|cost/.test(key))).toEqual([]);
});

test('a fork has neither the trace nor the spans of the run that it came from', () => {
  const source = new Machine(reviewed);
  source.happen({ type: 'run.claimed', attemptId: 'a', keeper: 'k', trace: { id: 'a'.repeat(32), isSampled: true } });
  const fork = new Machine(reviewed);
  const inherited = eventsToFork(source.workflow, source.play().journal, 'review', 1);
  fork.journal[0].at = source.now + 1;
  for (const event of inherited) Object.assign(fork, { now: event.at }).record(event);
  fork.happen();
  expect([source.state.trace.id, fork.state.trace]).toEqual(['a'.repeat(32), undefined]);
  expect(outline(spansOf(decide(fork, 'task.completed').play())).filter((line) => !line.includes('Queued'))).toEqual([
    'DAG: flow succeeded',
    '  Step: review succeeded',
    '    Round: review completed',
  ]);
});

test('only a well-formed TRACEPARENT is taken', () => {
  const good = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;
  expect(carrierIn(new Map([['traceparent', good]]))).toEqual({ traceparent: good });
  for (const bad of ['', 'x', good.replace(/a/g, '0'), good.replace(/^00/, 'ff'), `${good}\nmore`])
    expect(carrierIn(new Map([['TRACEPARENT', bad]]))).toBeUndefined();
});

test('the spans of any finished run form one tree, each inside its parent', () => {
  const property = fc.property(workflows, fc.infiniteStream(fc.nat(9)), (document, dice) => {
    const machine = new Machine(document).claim();
    const roll = () => dice.next().value;
    for (let turn = 0; !isFinished(machine.play(() => roll() > 1).state.status); turn += 1) {
      const node = [...machine.state.waiting].find(openRound);
      const target = node.step.approval?.rewindTo;
      const type =
        turn > 20 || roll() === 0 ? 'task.rejected' : target && roll() > 5 ? 'task.pushed-back' : 'task.completed';
      decide(machine, type, node.id, target);
    }
    const spans = spansOf(machine);
    const byId = new Map(spans.map((span) => [span.id, span]));
    expect([byId.size, outline(spans).length]).toEqual([spans.length, spans.length]);
    const count = (name) => spans.filter((span) => span.name.startsWith(name)).length;
    const attempts = machine.journal.filter(({ type }) => type === 'attempt.ended').length;
    expect([count('DAG'), count('Attempt'), count('Round')]).toEqual([1, attempts, machine.state.roundCount]);
    for (const { parentId, start, end } of spans.filter((span) => span.parentId))
      expect([start >= byId.get(parentId).start, end <= byId.get(parentId).end]).toEqual([true, true]);
  });
  fc.assert(property, { seed: 22, numRuns: 300 });
});
