/**
 * A queue's limit is counted by its key. That is its name, but for the queue that a workflow gets by default: each
 * project has its own, so that two workflows of one name do not wait for each other.
 */
const SEPARATOR = '\n';

export function projectQueueKey(name: string, project: string): string {
  return name + SEPARATOR + project;
}

/** The queue of `do --parallel`. Its limit is part of its key, so every process knows it with no setting. */
export function limitedQueueKey(name: string, project: string, limit: number): string {
  return [name, project, `limit=${limit}`].join(SEPARATOR);
}

export function limitInKey(key: string): number | undefined {
  const limit = /\nlimit=(\d+)$/.exec(key)?.[1];
  return limit ? Number(limit) : undefined;
}

export function queueName(key: string): string {
  return key.split(SEPARATOR, 1)[0] ?? key;
}
