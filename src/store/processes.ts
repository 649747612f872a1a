import type { JsonObject } from '../values/json.ts';

/** A process that uses a shared store. */
export interface ProcessRecord {
  readonly id: string;
  /** The same for processes that share a data directory and can see each other's process ids. */
  readonly home: string;
  /** What it says of itself, such as a worker's labels. */
  readonly details: JsonObject;
}

/** Who is alive. On one machine the operating system says so; between machines, a lease on the database's clock does. */
export interface Processes {
  living(ids: readonly string[]): Promise<string[]>;
  /** Absent from a store that only one machine can use. */
  readonly leases?: Leases;
}

export interface Leases {
  /** Begins a lease, or begins it anew after it has ended. */
  take(process: ProcessRecord, ms: number): Promise<void>;
  /** False when the lease has ended, and others may have taken over the process's runs. */
  renew(id: string, ms: number): Promise<boolean>;
  end(id: string): Promise<void>;
  /** Those whose lease holds. */
  list(): Promise<ProcessRecord[]>;
}

export async function deadAmong(processes: Processes, ids: readonly string[]): Promise<string[]> {
  const living = await processes.living(ids);
  return ids.filter((id) => !living.includes(id));
}
