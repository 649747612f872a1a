import { byteLength } from '../values/text.ts';

const MAX_NAME_BYTES = 40;
const MAX_RUN_ID_LENGTH = 64;

/** What is wrong with a workflow's name, if anything. */
export function checkWorkflowName(name: string): string | undefined {
  if (byteLength(name) > MAX_NAME_BYTES) return `name must be less than ${MAX_NAME_BYTES} characters`;
  if (/^[a-zA-Z0-9_.-]+$/.test(name) && name !== '.' && name !== '..') return undefined;
  return 'name must only contain alphanumeric characters, dashes, dots, and underscores';
}

export function checkRunId(id: string): string | undefined {
  if (id === '') return 'run ID must not be empty';
  if (id.length > MAX_RUN_ID_LENGTH) return `run ID must be at most ${MAX_RUN_ID_LENGTH} characters`;
  if (/^[-a-zA-Z0-9_]+$/.test(id)) return undefined;
  return 'run ID must only contain alphanumeric characters, dashes, and underscores';
}
