import type { ActionCatalog } from '../action-spec.ts';
import type { Field } from '../source/field.ts';
import type { Step } from '../step.ts';
import type { HandlerSlot } from '../workflow.ts';
import type { CustomAction } from './custom-actions.ts';

export type WorkflowType = 'graph' | 'chain' | 'agent';

/** What the steps of one document are loaded against. */
export interface Loading {
  readonly catalog: ActionCatalog;
  /** The document's root over the base config, with only the keys that have the right shape. */
  readonly root: Field;
  readonly type: WorkflowType;
  readonly customActions: ReadonlyMap<string, CustomAction | undefined>;
  readonly defaults?: { readonly field: Field; readonly size: number };
  /** The handler being loaded. */
  readonly slot?: HandlerSlot;
  /** Inside a `foreach` body: whether a step around the loop has this name or id. */
  readonly isVisible?: (name: string) => boolean;
}

/** What a step does, in today's spelling. */
export type Call =
  | { readonly kind: 'run'; readonly command?: Field; readonly script?: Field; readonly inputs: Field }
  | { readonly kind: 'action'; readonly action: string; readonly inputs: Field }
  | { readonly kind: 'foreach' }
  /** Only a map-form `output`. */
  | { readonly kind: 'publish' };

/** A step with its custom action expanded and its defaults applied. */
export interface Draft {
  readonly field: Field;
  /** Absent when the step is too faulty to load. It still holds its name, so that no other step is blamed. */
  readonly call?: Call;
  /** The start of its name, should it have none. */
  readonly prefix: string;
  /** In a chain, the steps of one stage run side by side. */
  readonly stage: number;
}

/** A step with where it was written, which edges and notices are found from. */
export interface LoadedStep extends Draft {
  readonly step: Step;
  /** The steps of its `foreach` body. */
  readonly inner: readonly LoadedStep[];
}
