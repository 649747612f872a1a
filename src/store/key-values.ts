export interface KeySpace {
  readonly scope: string;
  readonly namespace: string;
}

export interface KeyValue {
  readonly key: string;
  /** JSON text. */
  readonly value: string;
  readonly version: number;
  /** Milliseconds since the epoch. */
  readonly createdAt: number;
  readonly updatedAt: number;
}

/** The values of the `state.*` actions, which outlive runs. */
export interface KeyValueStore {
  get(space: KeySpace, key: string): Promise<KeyValue | undefined>;
  /** Stores the next version, unless the present one (0 when absent) is not `expectedVersion`: then it returns nothing. */
  put(space: KeySpace, key: string, value: string, expectedVersion: number): Promise<KeyValue | undefined>;
  /** Whether there was such a key. */
  delete(space: KeySpace, key: string): Promise<boolean>;
  /** Sorted by key. A limit of 0 is none. */
  list(space: KeySpace, prefix: string, limit: number): Promise<KeyValue[]>;
}
