import type { JsonObject } from '../values/json.ts';

export interface ProcessRecord {
  readonly id: string;
  /** The same for processes that share a data directory and can see each other's process ids. */
  readonly home: string;
  /** What it reports about itself, such as a worker's labels. */
  readonly details: JsonObject;
}

/** Which processes are alive: by the operating system on one machine, and by leases in a shared store. */
export interface Processes {
  living(ids: readonly string[]): Promise<string[]>;
  /** Absent from a store that only one machine can use. */
  readonly leases?: Leases;
}

export interface Leases {
  /** This process's `ProcessRecord.home`. */
  readonly home: string;
  /** Starts a lease, or restarts one that has expired. */
  take(process: ProcessRecord, ms: number): Promise<void>;
  /** False when the lease has ended, and others may have taken over the process's runs. */
  renew(id: string, ms: number): Promise<boolean>;
  end(id: string): Promise<void>;
  /** The processes whose lease has not expired. */
  list(): Promise<ProcessRecord[]>;
}

export async function deadAmong(processes: Processes, ids: readonly string[]): Promise<string[]> {
  const living = await processes.living(ids);
  return ids.filter((id) => !living.includes(id));
}
