import type { Located } from '../engine/definition/definition.ts';
import { hasWorkflowExtension, workflowPath } from '../engine/definition/find-file.ts';
import { pinDefinition } from '../engine/definition/pin.ts';
import { Failure } from '../values/failure.ts';
import type { Invocation } from './invocation.ts';

/** The workflow in the file that the argument means. */
export function loadTarget({ target, host }: Invocation, name?: string): Located {
  try {
    return pinDefinition(workflowPath(target, host), host, { name });
  } catch (error) {
    throw error instanceof Failure ? new Failure(`failed to load DAG from ${target}: ${error.message}`) : error;
  }
}

/** The argument is a workflow's name, which needs no file, unless it is spelt like a file. */
export function targetName(call: Invocation): string {
  return hasWorkflowExtension(call.target) ? loadTarget(call).workflow.name : call.target;
}
