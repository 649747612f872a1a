/** What is known of the usage limit of one login, which every run that uses it shares. Stored as JSON. */
export interface LoginLimit {
  /** When an agent last met it, and when one first did so with no reset time. */
  readonly metAt: number;
  readonly unknownSince?: number;
  readonly resetsAt?: number;
  /** No agent is launched before this. */
  readonly until: number;
  /** The latest time that a waiting step has been given, and the latest launch since `until`. */
  readonly lastTurn?: number;
  readonly lastLaunch?: number;
}

const TURN_MS = 5000;
const FIRST_PAUSE_MS = 60_000;
const LONGEST_PAUSE_MS = 30 * 60_000;

/** An agent has met the limit. With no reset ahead, each pause is as long as all before it, so the pauses double. */
export function afterMeeting(known: LoginLimit | undefined, resetsAt: number | undefined, now: number): LoginLimit {
  const isAhead = resetsAt !== undefined && resetsAt > now;
  // Agents that worked side by side report the same limit, and keep their turns.
  if (known && now < known.until && (!isAhead || resetsAt === known.resetsAt)) return { ...known, metAt: now };
  if (isAhead) return { metAt: now, resetsAt, until: resetsAt };
  const isSameOutage = known !== undefined && now < known.until + LONGEST_PAUSE_MS;
  const unknownSince = (isSameOutage ? known.unknownSince : undefined) ?? now;
  const pause = Math.min(Math.max(now - unknownSince, FIRST_PAUSE_MS), LONGEST_PAUSE_MS);
  return { metAt: now, unknownSince, until: now + pause };
}

/** Gives one more waiting step its time, so that they do not all start at once. */
export function withNextTurn(limit: LoginLimit, now: number): LoginLimit {
  const taken = Math.max(limit.lastTurn ?? 0, limit.lastLaunch ?? 0);
  return { ...limit, lastTurn: Math.max(limit.until, now, taken + TURN_MS) };
}

/**
 * Whether an agent may be launched now. Steps that have slept through their turns wake together, and all but the first
 * need new ones. Half a turn is allowed for a step that woke a little late.
 */
export function mayLaunch({ until, lastLaunch = 0 }: LoginLimit, now: number): boolean {
  return now >= until && now >= lastLaunch + TURN_MS / 2;
}
