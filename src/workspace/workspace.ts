// What the runtime asks of git: to note how checkouts stand around a coding agent's work, and to record them for a review.
export { noteAttemptEnd, noteAttemptStart } from './evidence/attempt-notes.ts';
export { changesSinceBefore, forgetTreeBefore, noteTreeBefore } from './evidence/changed-files.ts';
export { checkoutChange } from './evidence/checkout-change.ts';
export { recordEvidence } from './evidence/record-evidence.ts';
export { noteStartOfWork } from './evidence/start-of-work.ts';
