/**
 * A queue's limit is counted by its key. That is its name, but for the queue that a workflow gets by default: each
 * project has its own, so that two workflows of one name do not wait for each other.
 */
const SEPARATOR = '\n';

export function projectQueueKey(name: string, project: string): string {
  return name + SEPARATOR + project;
}

export function queueName(key: string): string {
  return key.split(SEPARATOR, 1)[0] ?? key;
}
