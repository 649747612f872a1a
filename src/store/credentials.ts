/** A way to prove who one is. Only a hash of its secret is kept. */
export interface Credential {
  readonly id: string;
  readonly kind: 'user' | 'key' | 'link' | 'session';
  /** Unique among users and among keys. */
  readonly name: string;
  readonly role: string;
  readonly hash: string;
  /** The interfaces that accept it. */
  readonly surfaces: readonly string[];
  /** The user or link that a session came from. */
  readonly parentId?: string;
  readonly createdAt: number;
  readonly expiresAt?: number;
  /** When a link was spent. */
  readonly usedAt?: number;
}

export interface CredentialStore {
  /** False if the name is taken. */
  add(credential: Credential): Promise<boolean>;
  get(id: string): Promise<Credential | undefined>;
  /** Oldest first. */
  list(kind: Credential['kind'], name?: string): Promise<Credential[]>;
  /** Marks a link as used, and keeps it for as long as its session. True for one caller only. */
  spend(id: string, at: number, keepUntil: number): Promise<boolean>;
  /** These two also end the sessions that came from it. */
  change(id: string, values: Partial<Pick<Credential, 'role' | 'hash'>>): Promise<void>;
  remove(id: string): Promise<void>;
  removeExpired(now: number): Promise<void>;
}
