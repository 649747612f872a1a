const work = { id: 's0', run: 'work' };
const agent = { action: 'harness.run', with: { provider: 'claude', prompt: 'Work.' } };
const pause = { id: 's0', action: 'wait.duration', with: { duration: '2s' } };

/** Agents in a loop and in a fan-out, beside a task. */
const manyAgents = [
  {
    worker_selector: { a: 'yes' },
    steps: [
      { id: 's0', depends: [], foreach: { items: [1, 2], steps: [{ id: 'body', ...agent }] } },
      { id: 's1', depends: [], action: 'dag.run', with: { dag: 'child' }, parallel: { items: ['a', 'b', 'c'] } },
      { id: 's2', depends: [], run: 'work', approval: {} },
    ],
  },
  { name: 'child', worker_selector: { b: 'yes' }, steps: [{ id: 'inner', ...agent }] },
];

const hasBothLabels = ({ worker }) => 'a' in worker.labels && 'b' in worker.labels;
const isAnyFrozen = (world) => world.processes.some((each) => !each.isDead && each.silentForMs() > 0);

export const ORPHANED = 'a step whose worker and keeper have died is ended by the next worker on its machine';

/**
 * Faults of the engine that random seeds found only once in many hundreds. Each has a fixed workflow, and strikes the
 * first commit with the event `at`. The workers for which `isOutrun` holds lose every race
 * for a job. Its seeds vary the rest.
 */
export const SCENARIOS = {
  'an agent that is sent back while its engine is down has its usage recorded': {
    documents: [
      {
        steps: [
          work,
          { id: 's1', depends: ['s0'], ...agent },
          {
            id: 's2',
            depends: ['s0'],
            action: 'human.task',
            with: { prompt: 'Well?', push_back: { rewind_to: 's0' } },
          },
        ],
      },
    ],
    at: /"round.opened"/,
    fault: 'kill-after',
  },
  'a child is not left with a worker that lost its lease and took another': {
    hasWorkers: true,
    documents: [
      { worker_selector: { a: 'yes' }, steps: [{ id: 's0', action: 'dag.run', with: { dag: 'child' } }] },
      { name: 'child', worker_selector: { b: 'yes' }, steps: [{ ...pause, id: 'inner' }] },
    ],
    at: /"attempt.started".*"inner"/,
    fault: 'freeze',
    // The worker with both labels gets the parent, and so drives the child too. No other takes that before it thaws.
    isOutrun(worker, hasStruck) {
      if (worker.world.machines.length < 3) return false;
      if (!hasStruck) return !hasBothLabels(worker);
      return hasBothLabels(worker) || ('b' in worker.worker.labels && isAnyFrozen(worker.world));
    },
  },
  'a worker that lost its lease and took another carries on a run that was given a new job meanwhile': {
    hasWorkers: true,
    documents: [{ worker_selector: { a: 'yes' }, steps: [pause] }],
    at: /"attempt.started"/,
    fault: 'freeze',
    isOutrun: (worker, hasStruck) => hasStruck && (hasBothLabels(worker) || isAnyFrozen(worker.world)),
  },
  'a retried parent waits for a child that it had stopped while no worker was up': {
    hasWorkers: true,
    documents: [
      { steps: [{ id: 's0', action: 'dag.run', with: { dag: 'child' } }] },
      { name: 'child', worker_selector: { a: 'yes' }, steps: [{ ...pause, id: 'inner' }] },
    ],
    at: /"attempt.started".*"inner"/,
    fault: 'kill-after',
    stopChance: 0.25,
  },
  'agents in loops and children wait out a usage limit although the engine dies': {
    hasWorkers: true,
    documents: manyAgents,
    at: /"outage\./,
    fault: 'kill-after',
  },
  'an agent is checked, gets stuck and is sent back although the engine dies': {
    documents: [
      {
        type: 'chain',
        steps: [
          { id: 's0', ...agent, checks: ['check 0', 'check 1', 'check 2'], when_stuck: 'ask', max_attempts: 2 },
          { id: 's1', action: 'human.task', with: { prompt: 'Well?', push_back: { rewind_to: 's0' } } },
        ],
      },
    ],
    at: /"check.started"/,
    fault: 'kill-after',
  },
  [ORPHANED]: {
    hasWorkers: true,
    documents: [{ worker_selector: { a: 'yes' }, steps: [{ ...work, retry_policy: { limit: 1, interval_sec: 0 } }] }],
    at: /"attempt.started"/,
    fault: 'kill-with-keeper',
    longCommandChance: 1,
    isOutrun: (worker, hasStruck) =>
      hasStruck && worker.world.machines.length > 2 && worker.world.launches[0]?.machine === worker.machine.name,
  },
};
