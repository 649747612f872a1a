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

function body(random, id, callee) {
  const kind = random.pick(['run', 'run', 'run', 'run', 'loop', 'child', 'child', 'fan']);
  const call = { action: 'dag.run', with: { dag: callee } };
  if (kind === 'child' && callee) return call;
  if (kind === 'fan' && callee)
    return { ...call, parallel: { items: ['a', 'b'], max_concurrent: 1 + random.below(2) } };
  if (kind !== 'loop') return { run: 'work' };
  const steps = [{ id: `${id}_body`, ...(callee && random.chance(0.2) ? call : { run: 'work' }) }];
  return { foreach: { items: [1, 2], max_concurrent: 1 + random.below(2), steps } };
}

function handlers(random) {
  const slots = ['init', 'success', 'failure', 'abort', 'wait', 'exit'].filter(() => random.chance(0.2));
  return Object.fromEntries(slots.map((slot) => [slot, { run: 'work' }]));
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
  return { steps, preconditions, max_active_steps: random.maybe(0.2, 1), handler_on: handlers(random) };
}

function agent(random) {
  const steps = ['s0', 's1'].map((id) => ({
    id,
    ...random.pick([{ run: 'work' }, { run: 'work', approval: {} }, { action: 'dag.run', with: { dag: 'child' } }]),
  }));
  const tasks = [{ name: 'goal', description: 'It works.', verify: random.maybe(0.5, 'check') }];
  const llm = { provider: 'local', model: 'simulated', max_tool_iterations: 8 };
  return { type: 'agent', llm, steps, tasks, handler_on: handlers(random) };
}

/** The documents of one file: the root, its child and its grandchild. */
export function randomDocuments(random) {
  return [
    random.chance(0.15) ? agent(random) : graph(random, 1 + random.below(5), { callee: 'child', hasTasks: true }),
    { name: 'child', ...graph(random, 1 + random.below(2), { callee: random.maybe(0.3, 'grandchild') }) },
    { name: 'grandchild', steps: [{ id: 's0', run: 'work', approval: random.maybe(0.3, {}) }] },
  ];
}
