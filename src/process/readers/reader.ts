import type { Reported } from '../../run/spend.ts';
import type { Json, JsonObject } from '../../values/json.ts';

/** What a coding agent's event stream said of its work. */
export interface AgentReport {
  /** Set once the CLI has begun or continued a conversation. */
  readonly conversation?: string;
  /** What this process used, where the CLI tells that apart. */
  readonly used?: Reported;
  /** What the conversation has used so far, in earlier processes too. */
  readonly runningTotal?: Reported;
  readonly denials: readonly string[];
  /** Why the CLI says that it failed, whatever its exit status. */
  readonly failure?: string;
}

/** Takes what a reader finds as it happens. Texts come whole, because a secret that is cut in two escapes masking. */
export interface Listener {
  activity(kind: 'says' | 'tool' | 'error' | 'note', text: string): void;
  denied(text: string): void;
}

/** Reads the events of one process. It keeps no more than the last of anything, however many there are. */
export interface Reader {
  /** Whether this line of JSON is certainly one of the CLI's events, and not some other output. */
  recognises(event: JsonObject): boolean;
  read(event: JsonObject): void;
  /** `reply` is what the CLI would have printed had it not been asked for events. */
  conclude(): Omit<AgentReport, 'denials'> & { readonly reply?: string };
}

export const UNFINISHED = 'its event stream ended without a result';

// Another version of a CLI may put anything anywhere, so each field is read as what it should be or as empty.

export function listIn(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

export function textIn(value: Json | undefined): string {
  return typeof value === 'string' ? value : '';
}

export function countIn(value: Json | undefined): number {
  return typeof value === 'number' && Number.isFinite(value) && value > 0 ? value : 0;
}
