import { once } from 'node:events';
import { join } from 'node:path';
import { identify } from '../../process/identity.ts';
import { KeeperLauncher } from '../../process/keeper-launcher.ts';
import { type OperatingSystem, thisSystem } from '../../process/operating-system.ts';
import { launchListDir } from '../../process/orphans.ts';
import { type KeeperProcess, spawnKeeper } from '../../process/spawn-keeper.ts';
import { resumeTime } from '../../run/agent-waits.ts';
import { logMessage } from '../../runtime/context/background-task.ts';
import type { Cluster } from '../../runtime/context/cluster.ts';
import type { Engine, TraceExporters } from '../../runtime/context/engine.ts';
import { Notifier } from '../../runtime/context/notifier.ts';
import { CARRY_ON_COMMAND, type Host, type Observer, type Program } from '../../runtime/host/host.ts';
import { spawnDetached } from '../../runtime/host/spawn-detached.ts';
import type { Settings } from '../../settings/settings.ts';
import type { Store } from '../../store/store.ts';
import { messageOf } from '../../values/failure.ts';
import { ViewKeeper } from '../runs/keep-views.ts';
import { ignoreHome } from './ignore-home.ts';

/** What a simulation or a test puts in place of this machine, its store and the programs that it runs. */
export interface EngineOptions
  extends Partial<
    Pick<Engine, 'store' | 'launcher' | 'workspace' | 'privateCheckouts' | 'openModels' | 'startCarryOn' | 'script'>
  > {
  readonly isWorker?: boolean;
  /** It changes no run, so it does not join the cluster of a shared store, and writes nothing there. */
  readonly onlyReads?: boolean;
  /** The clock, the files and the process table. */
  readonly system?: OperatingSystem;
  /** Changes the cluster that a shared store would give. */
  readonly cluster?: Partial<Cluster>;
}

export async function openEngine(
  host: Host,
  program: Program,
  observer: Observer = {},
  { isWorker = false, onlyReads = false, system = thisSystem, cluster, ...given }: EngineOptions = {},
): Promise<Engine> {
  const { clock, files, processes } = system;
  const store = given.store ?? (await openStore(host.settings));
  const { leases } = store.processes;
  const keepers = {
    dir: join(host.settings.paths.data, 'keepers'),
    listDir: leases && launchListDir(host.settings.paths.data, leases.home),
    booting: program.bootingKeeper,
    spawn: (): KeeperProcess => spawnKeeper(program.keeper),
  };
  const parts = {
    host,
    program,
    observer,
    clock,
    files,
    processes,
    id: identify(processes.ownPid, processes),
    startedAt: clock.now(),
    drivers: new Map(),
    script: given.script,
    store,
    launcher: given.launcher ?? new KeeperLauncher(system, keepers),
    privateCheckouts:
      given.privateCheckouts ??
      ((): ReturnType<Engine['privateCheckouts']> => import('../../workspace/private/private-checkouts.ts')),
    workspace: given.workspace ?? ((): ReturnType<Engine['workspace']> => import('../../workspace/workspace.ts')),
    openModels: given.openModels ?? openModels,
    startCarryOn: given.startCarryOn ?? ((key: string): Promise<void> => startCarryOn(host, program, key)),
  };
  const engine: Engine = {
    ...parts,
    cluster:
      !leases || onlyReads
        ? undefined
        : {
            ...(await (await import('../../cluster/join.ts')).joinCluster(parts, leases, isWorker)),
            ...cluster,
          },
    notifier: new Notifier(parts, async () =>
      (await import('../notifications/open-deliverer.ts')).openDeliverer(engine),
    ),
    async openTraceExporters(): Promise<TraceExporters> {
      const { ExporterProcesses } = await import('../tracing/exporter-processes.ts');
      engine.traceExporters ??= new ExporterProcesses(parts);
      return engine.traceExporters;
    },
    onChange: (journal): void => views.onChange(journal),
    async onRest(journal): Promise<void> {
      // Also for a command that stays with the run, since its terminal may be closed.
      if (!journal.state.origin.parent && resumeTime(journal.state) !== undefined)
        await (await import('../runs/resume.ts')).ensureCarriedOn(engine, journal.key);
      if (!journal.state.origin.parent) await engine.startNext?.();
      await views.refresh(journal);
    },
    async startNext(): Promise<void> {
      try {
        if ((await store.busyQueues()).length > 0) await (await import('../queues/start-next.ts')).startNext(engine);
      } catch (error) {
        logMessage(engine, 'warn', `the next queued run could not be started: ${messageOf(error)}`);
      }
    },
  };
  const views = new ViewKeeper(engine);
  return engine;
}

async function openModels(...chain: Parameters<Engine['openModels']>): ReturnType<Engine['openModels']> {
  return new (await import('../../models/model-chain.ts')).ModelChain(...chain);
}

async function startCarryOn(host: Host, program: Program, key: string): Promise<void> {
  await once(spawnDetached(host, program, [CARRY_ON_COMMAND, key]), 'spawn');
}

async function openStore(settings: Settings): Promise<Store> {
  ignoreHome(settings.paths);
  if (!settings.databaseUrl)
    return (await import('../../store/sqlite.ts')).openSqliteStore(settings.paths.data, settings.paths);
  const [{ openPostgresStore }, { homeId }] = await Promise.all([
    import('../../store/postgres/open.ts'),
    import('../../cluster/placement/lease.ts'),
  ]);
  return openPostgresStore(settings.databaseUrl, homeId(settings), settings.paths);
}

/** Whether `openEngine` failed because the database server is not up. */
export async function isDatabaseDown({ databaseUrl }: Settings, error: unknown): Promise<boolean> {
  return Boolean(databaseUrl) && (await import('../../store/postgres/open.ts')).isUnreachable(error);
}

export function isStoreUp({ store }: Engine): Promise<boolean> {
  return store.schedulers().then(Boolean, () => false);
}

/** Steps that still run are left running, for the next engine to adopt. */
export async function closeEngine(engine: Engine): Promise<void> {
  const hasLeftSteps = engine.drivers.size > 0;
  await Promise.all([...engine.drivers.values()].map((driver) => driver.leave()));
  await engine.launcher.close(hasLeftSteps);
  await engine.notifier.close();
  await engine.cluster?.lease.close(hasLeftSteps);
  await engine.store.close();
  await engine.traceExporters?.close();
}
