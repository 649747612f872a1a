import type { Cluster, SharedFiles } from '../runtime/context/cluster.ts';
import type { Engine } from '../runtime/context/engine.ts';
import type { Leases } from '../store/processes.ts';
import { checkApprovedAbove } from './children/approved-above.ts';
import { bindCaller, bindToFiles } from './children/binding.ts';
import { recordLocations } from './children/file-locations.ts';
import { handOver } from './children/hand-over.ts';
import { checkOwnStep, placeRun } from './children/place-child.ts';
import { shareCheckouts } from './children/share-checkouts.ts';
import { gatherEvidence } from './files/gather-evidence.ts';
import { OwnedFiles } from './files/owned-files.ts';
import { homePins } from './placement/home-pins.ts';
import { StoreLease } from './placement/lease.ts';
import { filesystemId, leaveDatabaseUrl } from './placement/site.ts';
import { WorkerSlots } from './workers/slots.ts';

/** Takes a lease on a shared store, which makes this process one of the machines that use it. */
export async function joinCluster(
  engine: Pick<Engine, 'host' | 'store' | 'id' | 'drivers' | 'observer' | 'clock' | 'files'>,
  leases: Leases,
  isWorker: boolean,
): Promise<Cluster> {
  const { host, store } = engine;
  const { id: workerId, labels, maxActiveRuns } = host.settings.worker;
  const site = { filesystem: filesystemId(host.settings), ...(isWorker && { workerId, labels }) };
  const lease = new StoreLease(engine, leases);
  await lease.begin();
  return {
    site,
    lease,
    slots: isWorker ? new WorkerSlots(maxActiveRuns) : undefined,
    pins: homePins(host, site),
    openRun(journal, log): SharedFiles {
      if (!store.files) throw new Error('a shared store keeps files');
      leaveDatabaseUrl(host.settings, engine.files);
      return new OwnedFiles(store.files, journal, log);
    },
    bindings: bindToFiles,
    onCommit: bindCaller,
    async beforeAttempt(attempt): Promise<void> {
      await checkOwnStep(attempt);
      await checkApprovedAbove(attempt);
    },
    afterAttempt: shareCheckouts,
    gatherEvidence,
    place: placeRun,
    noteChild: recordLocations,
    handOver,
  };
}
