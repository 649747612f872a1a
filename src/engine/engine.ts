import { join } from 'node:path';
import { identify, type ProcessId } from '../process/identity.ts';
import { KeeperLink } from '../process/keeper-link.ts';
import { type KeeperProcess, spawnKeeper } from '../process/spawn-keeper.ts';
import type { RunEvent } from '../run/events.ts';
import type { Site } from '../run/placement.ts';
import type { RunState } from '../run/state.ts';
import type { Settings } from '../settings/settings.ts';
import type { Store } from '../store/store.ts';
import type { Variables } from '../values/scope.ts';
import type { Driver } from './drive/driver.ts';
import { Post } from './notifications/post.ts';
import type { Slots } from './placement/slots.ts';
import type { Presence } from './presence.ts';

/** The scripts of the built command, by absolute path. */
export interface Program {
  readonly entry: string;
  readonly keeper: string;
  /** Names this build of the command. */
  readonly build: string;
  /** A keeper that was started ahead, to boot while the engine loads. */
  readonly bootingKeeper?: KeeperProcess;
}

/** The hidden command that `ensureCarriedOn` starts. It takes a run's key, and calls `carryOn`. */
export const CARRY_ON_COMMAND = 'carry-on';

export interface LogEntry {
  readonly at: number;
  readonly level: 'info' | 'warn' | 'error';
  /** Masked. */
  readonly message: string;
  /** `name:id` */
  readonly run?: string;
}

export interface Observer {
  log?(entry: LogEntry): void;
  /** After each commit of a run that this process drives, children too. The state holds secrets in the clear. */
  progress?(state: RunState, events: readonly RunEvent[]): void;
}

/** What a workflow needs before there is a store: to be found, loaded and resolved. */
export interface Host {
  readonly settings: Settings;
  /** The environment of this process. */
  readonly variables: Variables;
  readonly cwd: string;
}

/** The keeper of this process. It starts on first use, and anew if it dies. */
export class Keeper {
  private link?: KeeperLink;
  readonly dir: string;

  constructor(
    private readonly program: Program,
    settings: Settings,
  ) {
    this.dir = join(settings.paths.data, 'keepers');
    this.link = program.bootingKeeper && new KeeperLink(program.bootingKeeper);
  }

  current(): KeeperLink {
    if (!this.link || this.link.isLost) this.link = new KeeperLink(spawnKeeper(this.program.keeper));
    return this.link;
  }

  /** Whether a launch is under way, if the keeper is this process's own. */
  hasSent(keeper: string, key: string): boolean | undefined {
    return this.link?.id === keeper && !this.link.isLost ? this.link.isPending(key) : undefined;
  }

  close(): void {
    this.link?.close();
  }
}

export interface Engine {
  readonly host: Host;
  readonly program: Program;
  readonly store: Store;
  readonly keeper: Keeper;
  readonly observer: Observer;
  readonly id: ProcessId;
  /** The runs that this process is driving, by key. */
  readonly drivers: Map<string, Driver>;
  readonly post: Post;
  /** Its lease, on a store that several machines share. */
  readonly presence?: Presence;
  /** Which runs it may take, on such a store. */
  readonly site?: Site & { readonly workerId?: string };
  /** Only a worker has them. */
  readonly slots?: Slots;
}

export async function openEngine(
  host: Host,
  program: Program,
  observer: Observer = {},
  isWorker = false,
): Promise<Engine> {
  const parts = {
    host,
    program,
    observer,
    store: await openStore(host.settings),
    keeper: new Keeper(program, host.settings),
    id: identify(process.pid),
    drivers: new Map(),
  };
  const { leases } = parts.store.processes;
  if (!leases) return { ...parts, post: new Post(parts) };
  const { homeId, Presence } = await import('./presence.ts');
  const { filesystemId } = await import('./placement/site.ts');
  const { id: workerId, labels, maxActiveRuns } = host.settings.worker;
  const site = { filesystem: filesystemId(host.settings), ...(isWorker && { workerId, labels }) };
  const presence = new Presence(parts, leases, homeId(host.settings));
  await presence.begin();
  const slots = isWorker ? new (await import('./placement/slots.ts')).Slots(maxActiveRuns) : undefined;
  return { ...parts, presence, site, slots, post: new Post(parts) };
}

async function openStore(settings: Settings): Promise<Store> {
  if (!settings.databaseUrl)
    return (await import('../store/sqlite.ts')).openSqliteStore(settings.paths.data, settings.paths);
  const [{ openPostgresStore }, { homeId }] = await Promise.all([
    import('../store/postgres/open.ts'),
    import('./presence.ts'),
  ]);
  return openPostgresStore(settings.databaseUrl, homeId(settings), settings.paths);
}

/** Steps that still run are left running, for the next engine to adopt. */
export async function closeEngine(engine: Engine): Promise<void> {
  const hasLeftSteps = engine.drivers.size > 0;
  await Promise.all([...engine.drivers.values()].map((driver) => driver.leave()));
  engine.keeper.close();
  await engine.post.close();
  await engine.presence?.close(hasLeftSteps);
  await engine.store.close();
}
