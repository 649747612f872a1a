import { Failure } from '../values/failure.ts';
import type { StopRequest } from './end-processes.ts';
import { identify, type ProcessId } from './identity.ts';
import type { LaunchResult } from './launch.ts';
import type { OperatingSystem } from './operating-system.ts';
import { type Order, onMessages, type Reply, type Request } from './protocol.ts';
import type { KeeperProcess } from './spawn-keeper.ts';

/** An engine's end of the pipe to its keeper. */
export class KeeperLink {
  readonly id: ProcessId;
  isLost = false;
  private readonly privateDir: string;
  private privateFiles = 0;
  private isUsed = false;
  private readonly child: KeeperProcess['child'];
  private readonly pending = new Map<string, (result: LaunchResult | undefined) => void>();

  constructor(
    private readonly system: OperatingSystem,
    { child, privateDir }: KeeperProcess,
  ) {
    this.child = child;
    this.privateDir = privateDir;
    if (this.child.pid === undefined) throw new Failure('could not start the process that runs steps');
    this.id = identify(this.child.pid, system.processes);
    this.isLost = child.exitCode !== null || child.signalCode !== null;
    this.child.on('close', () => this.lose());
    this.child.stdin.on('error', () => {});
    onMessages<Reply>(this.child.stdout, ({ key, result }) => {
      this.pending.get(key)?.(result);
      this.pending.delete(key);
    });
  }

  privatePath(name: string): string {
    this.privateFiles += 1;
    return `${this.privateDir}/${this.privateFiles}-${name}`;
  }

  /** Resolves with nothing if the keeper dies first. */
  launch(order: Order): Promise<LaunchResult | undefined> {
    if (this.isLost) return Promise.resolve(undefined);
    this.send({ launch: order });
    return new Promise((done) => this.pending.set(order.key, done));
  }

  isPending(key: string): boolean {
    return this.pending.has(key);
  }

  stop(key: string, how: StopRequest): void {
    this.send({ stop: key, how });
  }

  /** Call once every run is at rest. When this resolves, the keeper has finished its work and creates no more files. */
  async dismiss(): Promise<void> {
    if (!this.isUsed || this.isLost) return;
    const key = 'dismissal';
    this.send({ dismiss: key });
    await new Promise((done) => this.pending.set(key, done));
  }

  /** The keeper goes once its steps have ended. Their results are in the spools. */
  close(): void {
    this.pending.clear();
    // Deferred: a CLI command that is about to exit closes the pipes anyway, and exits faster before its keeper does.
    void this.system.clock.nextTurn().then(() => {
      this.child.stdin.end();
      this.child.stdout.destroy();
      this.child.unref();
    });
  }

  private send(request: Request): void {
    this.isUsed = true;
    this.child.stdin.write(`${JSON.stringify(request)}\n`);
  }

  private lose(): void {
    this.isLost = true;
    for (const done of this.pending.values()) done(undefined);
    this.pending.clear();
  }
}
