import type { ActionCatalog } from '../action-spec.ts';
import type { Field } from '../source/field.ts';
import type { WorkflowSource } from '../source/workflow-source.ts';
import type { Step, StepBody } from '../step.ts';
import type { HandlerKind } from '../workflow.ts';
import type { CustomAction } from './custom-actions.ts';
import type { InferredEdge } from './graph/load-graph.ts';

export type WorkflowType = 'graph' | 'chain' | 'agent';

/** What loading a step needs to know about its document. */
export interface LoadContext extends Pick<WorkflowSource, 'defaultWorkingDir'> {
  readonly catalog: ActionCatalog;
  /** The document's root over the base config, with only the keys that have the right shape. */
  readonly root: Field;
  readonly type: WorkflowType;
  readonly customActions: ReadonlyMap<string, CustomAction | undefined>;
  readonly defaults?: { readonly field: Field; readonly size: number };
  /** The handler being loaded. */
  readonly handlerKind?: HandlerKind;
  /** Set only inside a `foreach` body: whether a step outside the loop has this name or id. */
  readonly isVisible?: (name: string) => boolean;
}

/** What a step does, with deprecated syntax translated. */
export type StepOperation =
  | { readonly kind: 'run'; readonly command?: Field; readonly script?: Field; readonly inputs: Field }
  | { readonly kind: 'action'; readonly action: string; readonly inputs: Field }
  | { readonly kind: 'foreach' }
  /** Only a map-form `output`. */
  | { readonly kind: 'publish' };

/** A step with its custom action expanded and its defaults applied. */
export interface ExpandedStep {
  readonly field: Field;
  /** Absent if the step is too broken to load. It keeps its name, so that steps which depend on it get no error. */
  readonly call?: StepOperation;
  /** The prefix of its generated name, if it has no name of its own. */
  readonly prefix: string;
  /** In a chain, the steps of one stage run side by side. */
  readonly stage: number;
}

/** A step with its source fields, from which edges and notices are derived. */
export interface LoadedStep extends ExpandedStep {
  readonly step: Step;
  /** The body of each entry of `best_of`. The step has the first. */
  readonly candidates?: readonly StepBody[];
  /** The steps of its `foreach` body. */
  readonly inner: readonly LoadedStep[];
  /** The edges that references add in that body. */
  readonly inferred?: readonly InferredEdge[];
}
