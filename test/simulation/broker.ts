const LOCK_MS = 6000;

/** The job queue, in memory. Like BullMQ it delivers a job again when its holder has been silent for a while. */
export class MemoryBroker {
  /** By id, oldest first. */
  jobs = new Map();

  constructor(loop) {
    this.loop = loop;
  }

  /** A worker's `Broker`. */
  connect(worker, isOutrun) {
    const { jobs, loop } = this;
    const isFree = ({ holder, availableAt }) => (holder ? holder.silentForMs() > LOCK_MS : availableAt <= loop.elapsed);
    return {
      add: worker.remote((dispatches) => {
        for (const { key, job, route } of dispatches)
          if (!jobs.has(job)) jobs.set(job, { key, job, route, availableAt: 0 });
      }),
      next: worker.remote((route) => {
        const found = [...jobs.values()].find((each) => each.route === route && isFree(each));
        if (!found || isOutrun()) return undefined;
        // It stops renewing its lock once it lets go, whether or not the queue hears of that.
        let releasedAt = Number.POSITIVE_INFINITY;
        const holder = { silentForMs: () => Math.max(worker.silentForMs(), loop.elapsed - releasedAt) };
        found.holder = holder;
        const release = (move) => {
          releasedAt = loop.elapsed;
          return worker
            .remote(() => found.holder === holder && move())()
            .catch(() => {});
        };
        return {
          key: found.key,
          job: found.job,
          finish: () => release(() => jobs.delete(found.job)),
          putBack: (ms) => release(() => Object.assign(found, { holder: undefined, availableAt: loop.elapsed + ms })),
        };
      }),
      async keepOnly() {},
      async close() {},
    };
  }
}
