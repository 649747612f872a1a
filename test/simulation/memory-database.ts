import { NO_QUEUE } from '../../src/store/dispatches.ts';
import { Conflict } from '../../src/store/store.ts';

const by = (field) => (a, b) => a[field] - b[field] || (a.key < b.key ? -1 : 1);
const isOwned = (row) => row.status === 'running' && !row.isParked;

/**
 * As much of `Store` as a simulation uses, without the cost of SQL. A test holds it to the real one: a seed must play
 * out alike on both.
 */
export class MemoryDatabase {
  /** By key: `{ identity, row, events, pinned }`. A row is replaced, never changed. */
  runs = new Map();
  definitions = new Map();
  dispatches = new Map();
  schedulers = new Set();
  /** By key alone: the keys of logins' limits, baselines and landings are unlike. None gets old enough to be swept. */
  values = new Map();

  connect({ processes }) {
    const { runs, schedulers, values } = this;
    const withOrphans = async (rows) => {
      if (!rows.some(isOwned)) return rows;
      const living = await processes.living(rows.filter(isOwned).map(({ owner }) => owner));
      return rows.map((row) => (isOwned(row) && !living.includes(row.owner) ? { ...row, isOrphaned: true } : row));
    };
    const one = async (test) => (await withOrphans(this.rows(test)))[0];
    const isQueued = (row) => row.status === 'queued';
    return {
      commit: async (changes) => this.commit(changes),
      events: async (key, after, through) => runs.get(key)?.events.slice(after, through) ?? [],
      run: (key) => one((row) => row.key === key),
      findRun: (name, id) => one((row) => row.name === name && row.id === id),
      findDescendant: (rootKey, id) => one((row) => row.rootKey === rootKey && row.id === id && row.parentKey),
      listRuns: ({ parentKey, statuses }) =>
        withOrphans(
          this.rows((row) => row.parentKey === parentKey && (statuses?.includes(row.status) ?? true))
            .sort(by('createdAt'))
            .reverse(),
        ),
      listAwaitingDecision: () => withOrphans(this.rows((row) => row.openTasks.length > 0)),
      busyQueues: async () => [...new Set(this.rows(isQueued).map((row) => row.queueKey))].sort(),
      listQueued: async (queue, limit, only) =>
        this.rows((row) => isQueued(row) && row.queueKey === queue && !row.parentKey)
          .filter(({ key }) => !only || !this.dispatches.has(key))
          .sort((a, b) => (a.resumesAt ?? a.queuedAt) - (b.resumesAt ?? b.queuedAt))
          .slice(0, limit),
      definition: async (hash) => this.definitions.get(hash),
      pinned: async (key) => runs.get(key)?.pinned,
      schedulers: async () => [...schedulers],
      addScheduler: async (id) => void schedulers.add(id),
      removeScheduler: async (id) => void schedulers.delete(id),
      dispatches: this.connectDispatches(),
      keyValues: {
        get: async (_, key) => values.get(key),
        put: async (_, key, value, version) =>
          (values.get(key)?.version ?? 0) === version
            ? values.set(key, { value, version: version + 1 }).get(key)
            : undefined,
        delete: async (_, key) => values.delete(key),
        list: async () => [],
      },
      // A simulation's history is one run long, and it sends no messages.
      runTimes: { outdated: async () => [], due: async (now) => this.rows((row) => row.dueAt <= now) },
      outbox: {},
    };
  }

  connectDispatches() {
    const { dispatches } = this;
    const all = (test) => [...dispatches.values()].filter(test);
    const queued = (queue, routes) =>
      all((each) => each.queue === queue && routes.includes(each.route)).filter(
        ({ key }) => this.runs.get(key).row.status === 'queued',
      );
    const update = ({ key, job }, fields) =>
      dispatches.get(key)?.job === job && dispatches.set(key, { ...dispatches.get(key), ...fields });
    return {
      get: async (key) => dispatches.get(key),
      async groups() {
        const lines = new Map(all(() => true).map((each) => [`${+each.isRelayed} ${each.queue} ${each.route}`, each]));
        return [...lines.keys()].sort().map((name) => lines.get(name));
      },
      unrelayed: async (queue, routes, limit, now) =>
        all((each) => !each.isRelayed && each.queue === queue && routes.includes(each.route) && !(each.dueAt > now))
          .sort(by('queuedAt'))
          .slice(0, limit),
      occupied: async (queue, routes) =>
        this.running(queue).length + queued(queue, routes).filter(({ isRelayed }) => isRelayed).length,
      countAhead: async (queue, routes, before) =>
        queued(queue, routes).filter((each) => each.queuedAt < before).length,
      async markRelayed(relayed) {
        for (const each of relayed) update(each, { isRelayed: true });
      },
      reroute: async (each, route) => update(each, { job: `${each.job}r`, route, queue: NO_QUEUE, isRelayed: false }),
    };
  }

  rows(test) {
    const rows = [];
    for (const { row } of this.runs.values()) if (test(row)) rows.push(row);
    return rows;
  }

  running(queue) {
    return this.rows((row) => row.status === 'running' && row.queueKey === queue && !row.parentKey);
  }

  commit(changes) {
    for (const change of changes) this.check(change);
    for (const { key, create, events, summary, claim, pinned, dispatch } of changes) {
      if (create) {
        this.runs.set(key, { identity: create.identity, events: [], epoch: 0 });
        this.definitions.set(create.identity.definition, create.definitionText);
      }
      const run = this.runs.get(key);
      run.events.push(...events);
      if (claim) Object.assign(run, { owner: claim.owner, epoch: run.epoch + 1 });
      if (summary) run.summary = summary;
      if (summary || claim) run.row = Object.assign({}, run.summary, run.identity);
      else run.row = { ...run.row };
      Object.assign(run.row, { seq: run.events.length, epoch: run.epoch, owner: run.owner });
      if (pinned !== undefined) run.pinned = pinned ?? undefined;
      if (dispatch) this.dispatches.set(key, { ...dispatch, isRelayed: false });
      if (dispatch === null) this.dispatches.delete(key);
    }
  }

  check({ key, create, claim, expectedSeq, expectedEpoch }) {
    const { name, limit, ignoredOwners } = claim?.queue ?? {};
    if (name && this.running(name).filter(({ owner }) => !ignoredOwners.includes(owner)).length >= limit)
      throw new Conflict(key, 'queue-full');
    const isTwin = (row) => row.name === create.identity.name && row.id === create.identity.id;
    if (create && this.rows(isTwin).length > 0) throw new Conflict(key, 'exists');
    const row = this.runs.get(key)?.row;
    if (!create && (row?.seq !== expectedSeq || row.epoch !== (expectedEpoch ?? row.epoch)))
      throw new Conflict(key, 'changed');
  }
}
