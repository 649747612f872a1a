import { failedLaunch } from '../../src/process/protocol.ts';
import { ORPHANED } from './scenarios.ts';

const LOST = failedLaunch('exited', 'lost');
const isDecision = (text) => /"type":"(task|approval)\.(completed|approved)"/.test(text);

/** The object, with some of its methods replaced. */
const except = (object, methods) =>
  new Proxy(object, { get: (_, name) => methods[name] ?? object[name]?.bind?.(object) ?? object[name] });

const adopting = (change) => ({
  launcher: (launcher) =>
    except(launcher, {
      openRun(run) {
        const launches = launcher.openRun(run);
        return except(launches, change(launches));
      },
    }),
});

const committing = (change) => ({
  store: (store) => ({ ...store, commit: (changes) => store.commit(change(changes)) }),
});

/** Changes each journal after the fact, before the checks read it. */
const forging = (change) => ({
  audited: (store) => except(store, { events: async (key) => change(await store.events(key, 0)) }),
});

/**
 * Parts that break their contracts on purpose, each with the problem that the checks must then report. They wrap the
 * interfaces that the engine is handed, so they depend on none of its code.
 */
export const PLANTED = {
  'a launcher that forgets what was launched': {
    sought: 'an attempt ran twice',
    ...adopting(() => ({ find: async () => undefined })),
  },
  'a launcher that gives up on a live keeper': {
    sought: 'failed with',
    ...adopting(() => ({ adopt: async () => failedLaunch('interrupted', 'interrupted') })),
  },
  'a launcher that takes every adopted command for a success': {
    sought: 'failed, and is recorded as succeeded',
    ...adopting((launches) => ({
      adopt: async (...args) => ({ ...(await launches.adopt(...args)), exitCode: 0, error: undefined }),
    })),
  },
  'a launcher that does not wait for what it adopts': {
    sought: 'ran beside itself',
    ...adopting(() => ({ adopt: async () => LOST })),
  },
  'a launcher that answers without launching': {
    sought: 'never ran',
    launcher: (launcher) => except(launcher, { launch: async () => LOST }),
  },
  'a launcher that answers before the command has ended': {
    sought: 'never ended',
    launcher: (launcher) =>
      except(launcher, {
        launch: async (order) => {
          void launcher.launch(order);
          return LOST;
        },
      }),
  },
  'a system that lists no processes': {
    sought: 'a command outlived its run',
    system: (system) => ({ ...system, processes: { ...system.processes, all: () => [] } }),
  },
  'a system that takes every process for a child of a step': {
    sought: 'a process that is no step was signalled',
    system({ processes, ...system }) {
      const all = () => processes.all().map((entry, _, others) => ({ ...entry, parent: others.at(-1).pid }));
      return { ...system, processes: { ...processes, all } };
    },
  },
  'a store that acknowledges a decision and drops it': {
    sought: 'an acknowledged decision is lost',
    ...committing((changes) => (changes[0].events.some((text) => text.includes('"task.pushed-back"')) ? [] : changes)),
  },
  "a store that tells a parent of its child's end, and drops the end": {
    sought: 'it is left running',
    ...committing((changes) => (changes.length > 1 ? changes.filter((each) => !each.summary?.endedAt) : changes)),
  },
  'a store that files an aborted run as failed': {
    sought: 'and its row',
    ...committing((changes) =>
      changes.map((each) =>
        each.summary?.status === 'aborted' ? { ...each, summary: { ...each.summary, status: 'failed' } } : each,
      ),
    ),
  },
  'a store that hides its queues': {
    sought: 'neither ended nor waited',
    store: (store) => ({ ...store, busyQueues: async () => [] }),
  },
  'a journal with a decision twice': {
    sought: 'a decision is stored twice',
    ...forging((events) => events.flatMap((text) => (isDecision(text) ? [text, text] : text))),
  },
  'a journal with a decision by a stranger': {
    sought: 'nobody made a decision',
    ...forging((events) => events.map((text) => text.replaceAll('person:', 'stranger:'))),
  },
  'a journal without its decisions': {
    sought: 'bypassed',
    ...forging((events) => events.filter((text) => !isDecision(text))),
  },
  "a journal without a step's end": {
    sought: ': s0 is left',
    ...forging((events) => events.filter((text) => !/"type":"step\.ended".*"node":"s0"/.test(text))),
  },
  "a journal with an agent's usage twice": {
    sought: 'is recorded 2 times',
    ...forging((events) => events.flatMap((text) => (text.includes('"usage.recorded"') ? [text, text] : text))),
  },
  'a rebase that settles conflicts by itself': {
    prefix: 'k',
    sought: 'what landed is not what was approved',
    git: (git) => ({
      ...git,
      rebase: (directory, change, onto) =>
        git.rebase(directory, change, onto).then((rebased) => ({ ...rebased, tree: change.tree, conflicts: [] })),
    }),
  },
  'a git that does not find a commit on the branch': {
    prefix: 'k',
    sought: 'the change landed twice',
    git: (git) => ({ ...git, isAncestor: async () => false }),
  },
  'leases that others cannot see': {
    hasWorkers: true,
    sought: 'ran on two machines at once',
    processes: (processes) => ({ ...processes, living: async () => [] }),
  },
  'a system that hides orphaned steps from a worker': {
    hasWorkers: true,
    scenario: ORPHANED,
    sought: 'ran on two machines at once',
    system: (system) => ({ ...system, files: except(system.files, { list: () => [] }) }),
  },
  'a worker that miscounts its slots': {
    hasWorkers: true,
    sought: 'more runs than its limit',
    worker: { maxActiveRuns: 100 },
  },
  'a job queue that loses a job that is put back': {
    hasWorkers: true,
    sought: 'neither ended nor waited',
    broker: (broker) => ({
      ...broker,
      next: (route) => broker.next(route).then((job) => job && { ...job, putBack: job.finish }),
    }),
  },
};
