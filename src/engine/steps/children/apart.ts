import { Failure } from '../../../values/failure.ts';
import type { StepAttempt } from '../body.ts';
import { isAfterPushBack } from './traces.ts';

interface Apart {
  /** The filesystems with a coding agent's edits that the work will not see. */
  readonly missed: readonly string[];
  /** The work is a coding agent's, and finds no agent's edits where it goes. */
  readonly startsAfresh: boolean;
}

/** Work that is kept from an agent's edits goes ahead with a notice, unless it would apply feedback without them. */
export function reportApart({ work, step }: StepAttempt, subject: string, { missed, startsAfresh }: Apart): void {
  if (missed.length === 0) return;
  if (startsAfresh && isAfterPushBack(work)) {
    throw new Failure(
      `${subject} would apply feedback without a coding agent's edits, which are on ${listed(missed)}; ` +
        'put the run and the edits on one filesystem with `reprise move --from --to`, and retry',
    );
  }
  work.run.log.notice(`step "${step.name}": ${subject} runs apart from a coding agent's edits on ${listed(missed)}`);
}

export function listed(filesystems: readonly (string | undefined)[]): string {
  return filesystems.map((each) => `"${each}"`).join(', ');
}
