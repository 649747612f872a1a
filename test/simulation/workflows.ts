// Random workflows. `work` and `check` stand for commands, whose endings the simulation chooses.

function policies(random) {
  return {
    preconditions: random.maybe(0.1, 'check'),
    continue_on: random.maybe(
      0.4,
      random.pick([{ failure: true }, { skipped: true }, { failure: true, mark_success: true }]),
    ),
    retry_policy: random.maybe(0.25, { limit: 1 + random.below(2), interval_sec: random.below(2) }),
    repeat_policy: random.maybe(
      0.15,
      random.pick([
        { repeat: 'until', condition: 'check', limit: 3 },
        { repeat: 'while', limit: 2, interval_sec: 1 },
      ]),
    ),
  };
}

function command(random) {
  // Long enough for a worker to park the run.
  if (random.chance(0.08)) return { action: 'wait.duration', with: { duration: '4s' } };
  return random.chance(0.2)
    ? { action: 'harness.run', with: { provider: 'claude', prompt: 'Work.' } }
    : { run: 'work' };
}

function body(random, id, callee) {
  const kind = random.pick(['run', 'run', 'run', 'run', 'loop', 'child', 'child', 'fan']);
  const call = { action: 'dag.run', with: { dag: callee, params: random.maybe(0.2, 'AT=${attempt.id}') } };
  if (kind === 'child' && callee) return { ...call, timeout_sec: random.maybe(0.15, random.pick([1, 5])) };
  if (kind === 'fan' && callee)
    return { ...call, parallel: { items: ['a', 'b'], max_concurrent: 1 + random.below(2) } };
  if (kind !== 'loop') return command(random);
  const steps = [{ id: `${id}_body`, ...(callee && random.chance(0.2) ? call : { run: 'work' }) }];
  return { foreach: { items: [1, 2], max_concurrent: 1 + random.below(2), steps } };
}

function handlers(random, callee) {
  const slots = ['init', 'success', 'failure', 'abort', 'wait', 'exit'].filter(() => random.chance(0.2));
  const handler = (slot) => (random.chance(0.3) ? body(random, `on_${slot}`, callee) : { run: 'work' });
  return Object.fromEntries(slots.map((slot) => [slot, handler(slot)]));
}

function graph(random, size, { callee, hasTasks }) {
  const steps = [];
  const ancestors = new Map();
  for (let index = 0; index < size; index++) {
    const id = `s${index}`;
    const depends = steps.filter(() => random.chance(0.5)).map((step) => step.id);
    const upstream = [...new Set(depends.flatMap((each) => [each, ...ancestors.get(each)]))];
    ancestors.set(id, upstream);
    const target = random.pick(upstream);
    if (hasTasks && random.chance(0.25)) {
      const pushBack = target && { rewind_to: target };
      steps.push({ id, depends, action: 'human.task', with: { prompt: 'Well?', push_back: pushBack } });
    } else if (index < size - 1 && random.chance(0.1)) {
      const routes = { [random.pick(['yes', 'no'])]: [`s${index + 1}`] };
      steps.push({ id, depends, action: 'router.route', with: { value: 'yes', routes } });
    } else {
      const approval = random.maybe(0.2, { rewind_to: target ?? id });
      steps.push({ id, depends, ...body(random, id, callee), ...policies(random), approval });
    }
  }
  const preconditions = random.maybe(0.1, 'check');
  return { steps, preconditions, max_active_steps: random.maybe(0.2, 1), handler_on: handlers(random, callee) };
}

function agent(random) {
  const steps = ['s0', 's1'].map((id) => ({
    id,
    ...random.pick([command(random), { run: 'work', approval: {} }, { action: 'dag.run', with: { dag: 'child' } }]),
  }));
  const tasks = [{ name: 'goal', description: 'It works.', verify: random.maybe(0.5, 'check') }];
  const llm = { provider: 'local', model: 'simulated', max_tool_iterations: 8 };
  return { type: 'agent', llm, steps, tasks, handler_on: handlers(random, 'child') };
}

/** A task that sends back a fan-out beside it. Random graphs seldom do so while its children are under way. */
function contested(random) {
  const parallel = { items: ['a', 'b', 'c'], max_concurrent: 1 + random.below(3) };
  const steps = [
    { id: 's0', run: 'work', continue_on: { failure: true } },
    { id: 's1', depends: ['s0'], action: 'human.task', with: { prompt: 'Well?', push_back: { rewind_to: 's0' } } },
    { id: 's2', depends: ['s0'], action: 'dag.run', with: { dag: 'child' }, parallel, ...policies(random) },
  ];
  return { steps, handler_on: handlers(random, 'child') };
}

function root(random) {
  if (random.chance(0.15)) return agent(random);
  return random.chance(0.1)
    ? contested(random)
    : graph(random, 1 + random.below(5), { callee: 'child', hasTasks: true });
}

/** The documents of one file: the root, its child and its grandchild. */
export function randomDocuments(random, hasWorkers) {
  const documents = [
    root(random),
    { name: 'child', ...graph(random, 1 + random.below(2), { callee: random.maybe(0.3, 'grandchild') }) },
    { name: 'grandchild', steps: [{ id: 's0', ...command(random), approval: random.maybe(0.3, {}) }] },
  ];
  if (!hasWorkers) return documents;
  const selector = () => random.maybe(0.75, random.pick([{ a: 'yes' }, { b: 'yes' }]));
  return documents.map((document) => ({ ...document, worker_selector: selector() }));
}

/** Gives some of the agents `checks`. It draws on numbers of its own, so that a seed keeps the rest of its workflow. */
export function withChecks(documents, random) {
  const checked = (step) => {
    if (step.action !== 'harness.run' || step.repeat_policy || random.chance(0.4)) return step;
    const checks = Array.from({ length: 1 + random.below(3) }, (_, index) => `check ${index}`);
    const when_stuck = random.pick(['ask', 'fail']);
    return { ...step, checks, when_stuck, max_attempts: 1 + random.below(2), baseline: random.chance(0.5) };
  };
  return documents.map((document) => ({ ...document, steps: document.steps.map(checked) }));
}

/** An agent in a workspace, whose change is landed, mostly after a review. */
export function workspaceDocuments(random, hasWorkers) {
  const plain = (id, chance) => random.maybe(chance, { id, run: 'work', continue_on: { failure: true } });
  const steps = [
    {
      id: 'write',
      action: 'harness.run',
      with: { provider: 'claude', prompt: 'Work.' },
      retry_policy: { limit: 2, interval_sec: 0 },
      ...random.pick([{ checks: ['check'] }, { repeat_policy: { repeat: 'until', condition: 'check', limit: 3 } }]),
    },
    plain('build', 0.3),
    random.maybe(0.85, {
      id: 'review',
      action: 'human.task',
      with: { prompt: 'Land?', push_back: { rewind_to: 'write' } },
    }),
    plain('tidy', 0.3),
    { id: 'land', action: 'git.land' },
    plain('announce', 0.3),
  ];
  const workspace = { repo: '/repo', setup: random.maybe(0.5, 'work') };
  const selector = hasWorkers ? { a: 'yes' } : undefined;
  return [{ type: 'chain', workspace, sandbox: false, worker_selector: selector, steps: steps.filter(Boolean) }];
}
