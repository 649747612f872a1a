import type { Commit } from '../../run/evidence.ts';
import type { CandidateView } from '../../run/views/candidates-view.ts';
import type { ChecksView } from '../../run/views/checks-view.ts';
import type { RoundWork } from '../../run/views/round-work.ts';
import type { WorkspaceView } from '../../run/views/workspace-view.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Form } from '../../workflow/form.ts';
import type { LineComment } from './comments/line-comments.ts';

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
  /** The run's own workspace. With one, a push-back can go back to a round, and a round can be forked. */
  readonly gitWorkspace?: WorkspaceView;
  /** Oldest first. */
  readonly rounds: readonly ReviewRound[];
  /** The last round before the latest that this reader decided, or meant to approve. */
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
  /** How the checks of the steps under review stood on the files that it shows. */
  readonly checks: readonly ChecksView[];
  /** Those of `best_of`. A decision chooses one, whose checks and files are the round's from then on. */
  readonly candidates?: readonly CandidateView[];
  /** Whether a working tree was recorded. */
  readonly hasCode: boolean;
  /** The evidence covers every file that the agents may have changed. */
  readonly isComplete: boolean;
  /** The earlier round whose files it went on from: the one before, unless a push-back went further back. */
  readonly basedOn: number;
  /** The round to compare it with for this reader, or 0 for the start of the work. */
  readonly compareFrom: number;
  /** How it came about, in sentences, where that was not by an ordinary push-back. */
  readonly notes: readonly string[];
  /** It is known that no file differs from the round that it is based on. */
  readonly noFilesChanged: boolean;
  /** Those made since the first agent began, newest first. */
  readonly commits: readonly (Commit & { readonly checkout: string })[];
  /** What could not be recorded, and why. */
  readonly problems: readonly string[];
  /** What to know before trusting the evidence, in sentences. The problems are among them. */
  readonly warnings: readonly string[];
  readonly decision?: ReviewDecision;
  /** Why an approval of it no longer holds, or could not be given. */
  readonly outdated?: string;
  /** Present if the landing outdated it, by sending the work back or through a hook that changed files. */
  readonly outdatedBy?: 'returned' | 'hook';
}

export interface ReviewDecision {
  readonly kind: 'completed' | 'pushed-back' | 'rejected';
  readonly by: string;
  readonly at: string;
  /** As stored, but that line comments are taken out of the text field. */
  readonly input: JsonObject;
  readonly comments: readonly LineComment[];
  /** The round whose files a push-back put back. */
  readonly fromRound?: number;
}
