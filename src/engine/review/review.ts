import type { RoundWork } from '../../run/round-work.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Form } from '../../workflow/form.ts';
import type { LineComment } from './line-comments.ts';

/** A human task or approval gate that has opened at least once, as a reviewer needs it. */
export interface Review {
  readonly kind: 'task' | 'approval' | 'question';
  /** What the decision routes take: a task's step id, or a gate's name. */
  readonly step: string;
  readonly title: string;
  /** The child run that it belongs to, if it is not the root's own. */
  readonly child?: { readonly name: string; readonly id: string };
  /** `reworking`: it was sent back, and has not opened again. `closed`: it can no longer be decided. */
  readonly state: 'open' | 'reworking' | 'closed';
  /** When an open task fails if nobody has decided. */
  readonly expiresAt?: string;
  readonly form?: Form;
  readonly pushBack?: PushBackRule;
  /** Oldest first. */
  readonly rounds: readonly ReviewRound[];
  /** The last round before the latest that this reader decided. */
  readonly lastReviewed?: number;
  /** The steps behind the latest round whose repeat ran out before its check passed. */
  readonly limitsReached: readonly LimitReached[];
}

export interface PushBackRule {
  readonly rewindTo: string;
  readonly form?: Form;
  /** The field of the form that line comments go in. Without one, there are no line comments. */
  readonly textField?: string;
  /** For the feedback as one JSON object of strings. */
  readonly maxBytes: number;
}

export interface LimitReached {
  readonly step: string;
  readonly attempts: number;
}

export interface ReviewRound extends RoundWork {
  /** From 1. */
  readonly number: number;
  readonly iteration: number;
  readonly openedAt: string;
  readonly prompt: string;
  /** Whether a working tree was recorded. */
  readonly hasCode: boolean;
  /** Every recorded tree is the same as in the round before. */
  readonly noFilesChanged: boolean;
  /** What could not be recorded, and why. */
  readonly problems: readonly string[];
  readonly decision?: ReviewDecision;
}

export interface ReviewDecision {
  readonly kind: 'completed' | 'pushed-back' | 'rejected';
  readonly by: string;
  readonly at: string;
  /** As stored, but that line comments are taken out of the text field. */
  readonly input: JsonObject;
  readonly comments: readonly LineComment[];
}
