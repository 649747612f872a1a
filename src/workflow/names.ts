import { byteLength } from '../values/byte-length.ts';

const MOST_NAME_BYTES = 40;
const MOST_RUN_ID_LENGTH = 64;

/** What is wrong with a workflow's name, if anything. */
export function checkWorkflowName(name: string): string | undefined {
  if (byteLength(name) > MOST_NAME_BYTES) return `name must be less than ${MOST_NAME_BYTES} characters`;
  if (/^[a-zA-Z0-9_.-]+$/.test(name) && name !== '.' && name !== '..') return undefined;
  return 'name must only contain alphanumeric characters, dashes, dots, and underscores';
}

/** What is wrong with a run's id, if anything. */
export function checkRunId(id: string): string | undefined {
  if (id === '') return 'run ID must not be empty';
  if (id.length > MOST_RUN_ID_LENGTH) return `run ID must be at most ${MOST_RUN_ID_LENGTH} characters`;
  if (/^[-a-zA-Z0-9_]+$/.test(id)) return undefined;
  return 'run ID must only contain alphanumeric characters, dashes, and underscores';
}
