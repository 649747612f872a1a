import fc from 'fast-check';
import { llmSection } from '../workflow/llm/check-llm.ts';
import { loadWorkflowFile } from '../workflow/load.ts';
import { apply, fold } from './apply.ts';
import { uncheckedBefore } from './binding.ts';
import { hasWork, next, wakeTime } from './next.ts';

export const actor = { name: 'reviewer', id: 'test:1' };

const catalog = new Map([['chat.completion', { sections: { llm: llmSection } }]]);

export function load(document) {
  const text = typeof document === 'string' ? document : JSON.stringify(document);
  const result = loadWorkflowFile({ path: '/flows/flow.yaml', text, readFile: () => undefined }, catalog);
  if (result.problems) throw new Error(result.problems.map(({ field, message }) => `${field}: ${message}`).join('\n'));
  return result.file.entry;
}

/** The run machine on a simulated clock, with the test standing in for all I/O. */
export class Machine {
  now = 1_800_000_000_000;
  journal = [];
  /** What the one checkout holds. Without it, rounds show no change. */
  tree = undefined;
  /** Called with each event, before it is applied. */
  before = (_event) => {};

  constructor(document) {
    this.workflow = load(document);
    const places = { logDir: '/logs', logFile: '/logs/run.log', dataDir: '/d', workDir: '/d/w', evidenceDir: '/d/e' };
    const run = { key: 'k', name: 'flow', id: 'r', definition: 'hash', file: '/flows/flow.yaml', queue: 'flow' };
    const origin = { ...run, params: { values: [] }, trigger: 'manual', labels: [], places };
    this.journal.push({ type: 'run.created', origin, at: this.now });
    this.state = fold(this.workflow, this.journal);
  }

  node(id) {
    return this.state.nodes.get(id);
  }

  statuses() {
    return Object.fromEntries([...this.state.nodes].map(([id, node]) => [id, node.status]));
  }

  /** Applies a fact, then all that follows from it. */
  happen(fact) {
    if (fact) this.record(fact);
    for (let facts = next(this.state, this.now); facts.length > 0; facts = next(this.state, this.now)) {
      for (const each of facts) this.record(each);
    }
    return this;
  }

  record(fact) {
    // Through JSON, as the store has it.
    const event = JSON.parse(JSON.stringify({ ...fact, at: this.now }));
    this.before(event);
    this.journal.push(event);
    apply(this.state, event);
  }

  claim() {
    return this.happen({ type: 'run.claimed', attemptId: `a${this.journal.length}`, keeper: 'keeper' });
  }

  /** What the engine does after a decision. */
  resume() {
    if (this.state.status !== 'waiting' || !hasWork(this.state)) return this.happen();
    this.record({ type: 'run.queued' });
    return this.claim();
  }

  /** Moves the clock to the next timer. False when there is none. */
  sleep() {
    const time = wakeTime(this.state);
    if (!Number.isFinite(time) || this.state.status !== 'running') return false;
    this.now = Math.max(this.now, time);
    this.happen();
    return true;
  }

  operationOf(id) {
    return [...this.state.operations.values()].find(({ node }) => node?.id === id);
  }

  /** Ends an open operation, well or badly. */
  end(operation, succeeds = true, extra = {}) {
    const { number, kind, cancelled } = operation;
    this.now += 1;
    if (kind === 'round' && !succeeds)
      return this.happen({ type: 'round.failed', operation: number, error: 'no prompt' });
    if (kind === 'round') {
      return this.happen({
        type: 'round.opened',
        operation: number,
        prompt: '?',
        artifacts: [],
        evidence: { files: [], trees: this.tree ? [{ checkout: '/repo', tree: this.tree }] : [] },
      });
    }
    if (kind === 'drift-check') {
      const findings = uncheckedBefore(this.state, operation.node).map(({ node, trees }) => ({
        node: node.id,
        reason: trees[0].tree === this.tree ? undefined : 'edited',
      }));
      return this.happen({ type: 'drift-check.ended', operation: number, findings });
    }
    if (kind === 'snapshot') return this.happen({ type: 'snapshot.ended', operation: number, left: [] });
    if (kind === 'attempt') {
      const outcome = succeeds ? 'succeeded' : cancelled ? 'aborted' : 'failed';
      return this.happen({ type: 'attempt.ended', operation: number, outcome, exitCode: succeeds ? 0 : 1, ...extra });
    }
    const verdict = cancelled ? 'aborted' : succeeds ? 'met' : 'unmet';
    return this.happen({ type: `${kind}.ended`, operation: number, verdict, ...extra });
  }

  /** Ends operations until none is left. `succeeds` says how each one goes. */
  play(succeeds = (_operation) => true) {
    for (;;) {
      const [operation] = this.state.operations.values();
      if (operation) this.end(operation, succeeds(operation));
      else if (!this.sleep()) return this;
    }
  }
}

const stepShape = fc.record({
  kind: fc.constantFrom('run', 'run', 'run', 'task', 'task', 'approval', 'loop'),
  edges: fc.array(fc.nat(), { maxLength: 3 }),
  rewind: fc.nat(),
  guarded: fc.constantFrom(false, false, false, true),
  continueOn: fc.constantFrom(
    undefined,
    undefined,
    { failure: true },
    { skipped: true },
    { failure: true, mark_success: true },
  ),
  retry: fc.constantFrom(undefined, undefined, { limit: 1, interval_sec: 0 }, { limit: 2, interval_sec: 3 }),
  repeat: fc.constantFrom(
    undefined,
    undefined,
    { repeat: 'until', condition: 'check', limit: 3 },
    { repeat: 'while', limit: 2, interval_sec: 1 },
  ),
});

/** Workflow documents: graphs of commands, loops, tasks and gates, with every policy. */
export const workflows = fc
  .record({
    shapes: fc.array(stepShape, { minLength: 1, maxLength: 9 }),
    cap: fc.constantFrom(0, 0, 1, 2),
    handlers: fc.subarray(['init', 'success', 'failure', 'abort', 'wait', 'exit']),
  })
  .map(({ shapes, cap, handlers }) => {
    const ancestors = [];
    const steps = shapes.map((shape, index) => {
      const parents = index === 0 ? [] : [...new Set(shape.edges.map((edge) => edge % index))];
      ancestors[index] = [...new Set(parents.flatMap((parent) => [parent, ...ancestors[parent]]))];
      const target = ancestors[index][shape.rewind % ancestors[index].length];
      const common = {
        id: `s${index}`,
        depends: parents.map((parent) => `s${parent}`),
        preconditions: shape.guarded ? 'check' : undefined,
        continue_on: shape.continueOn,
      };
      if (shape.kind === 'task') {
        const pushBack = target === undefined ? undefined : { rewind_to: `s${target}` };
        return { ...common, action: 'human.task', with: { prompt: 'Well?', push_back: pushBack } };
      }
      const body = [
        { id: `b${index}`, run: 'work' },
        { id: `c${index}`, depends: `b${index}`, run: 'work' },
      ];
      return {
        ...common,
        ...(shape.kind === 'loop'
          ? { foreach: { items: [1, 2, 3], max_concurrent: 2, steps: body } }
          : { run: 'work' }),
        approval:
          shape.kind === 'approval'
            ? { rewind_to: `s${shape.rewind % 2 && target !== undefined ? target : index}` }
            : undefined,
        retry_policy: shape.retry,
        repeat_policy: shape.repeat,
      };
    });
    return {
      max_active_steps: cap,
      steps,
      handler_on: Object.fromEntries(handlers.map((slot) => [slot, { run: 'work' }])),
    };
  });
