import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const COMMAND = join(import.meta.dirname, '../../dist/reprise.cjs');
const FLOOR = join(import.meta.dirname, 'floor.cjs');
const PEAK = join(import.meta.dirname, 'peak.cjs');

/** A scratch home for the built command. */
export class Scratch {
  readonly dir = mkdtempSync(join(tmpdir(), 'reprise-bench-'));
  /** Bare, because variables such as `NODE_EXTRA_CA_CERTS` slow every start of Node. With no `SHELL`, steps use `sh`. */
  readonly env: Record<string, string> = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: this.dir,
    REPRISE_HOME: join(this.dir, 'home'),
  };

  workflow(name: string, document: object): void {
    mkdirSync(join(this.dir, 'home/dags'), { recursive: true });
    writeFileSync(join(this.dir, 'home/dags', `${name}.yaml`), JSON.stringify(document, null, 1));
  }

  config(settings: object): void {
    mkdirSync(join(this.dir, 'home'), { recursive: true });
    writeFileSync(join(this.dir, 'home/config.yaml'), JSON.stringify(settings));
  }

  /** The milliseconds that a whole Node process takes. It must succeed. */
  timeNode(...args: string[]): number {
    const began = performance.now();
    const { status, stderr } = spawnSync(process.execPath, args, { cwd: this.dir, env: this.env, maxBuffer: 2 ** 30 });
    const elapsed = performance.now() - began;
    if (status !== 0)
      throw new Error(`node ${args.join(' ')} exited with ${status}: ${stderr.toString().slice(-2000)}`);
    return elapsed;
  }

  timeCommand(...args: string[]): number {
    return this.timeNode(COMMAND, ...args);
  }

  /** The most memory that a command holds, in MB. */
  peakOfCommand(...args: string[]): number {
    this.timeNode('--require', PEAK, COMMAND, ...args);
    return Number(readFileSync(join(this.dir, 'peak'), 'utf8')) / 1024;
  }

  timeFloor(shape: 'chain' | 'fan-out', steps: number): number {
    return this.timeNode(FLOOR, join(this.dir, 'floor'), shape, String(steps));
  }

  /** What one step of a chain costs the floor. */
  floorStep(): number {
    return (this.timeFloor('chain', 200) - this.timeFloor('chain', 1)) / 199;
  }

  remove(): void {
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function inScratch<T>(use: (scratch: Scratch) => Promise<T>): Promise<T> {
  const scratch = new Scratch();
  try {
    return await use(scratch);
  } finally {
    scratch.remove();
  }
}
