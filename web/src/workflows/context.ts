import { useOutletContext } from 'react-router';
import type { DagPage } from '../../../src/api/schemas/workflows.ts';

/** What a workflow's page hands to its tabs. */
export interface WorkflowContext {
  readonly fileName: string;
  /** Of its page and of its API routes. */
  readonly path: string;
  /** Live. */
  readonly file: DagPage;
}

export function useWorkflow(): WorkflowContext {
  return useOutletContext();
}
