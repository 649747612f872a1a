import { Failure } from '../failure.ts';

const MAX_DEPTH = 500;
const MAX_STEPS = 10_000_000;
const MAX_CHARACTERS = 32_000_000;
const CHARACTERS_PER_STEP = 16;

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new Failure(`nesting is over the limit of ${MAX_DEPTH} levels`);
}

/** Call it before building a text that can be far longer than what it is made from. */
export function checkLength(length: number): void {
  if (length > MAX_CHARACTERS) throw new Failure(`text is over the limit of ${MAX_CHARACTERS} characters`);
}

/** Counts a render's work and fails it past a limit, because rendering cannot be interrupted. */
export class WorkBudget {
  #steps = 0;

  spend(steps: number): void {
    this.#steps += Math.max(steps, 0);
    if (this.#steps > MAX_STEPS) throw new Failure(`rendering is over the limit of ${MAX_STEPS} steps`);
  }

  spendOnText(text: string): void {
    checkLength(text.length);
    this.spend(text.length / CHARACTERS_PER_STEP);
  }
}

export function joinWithinLimit(parts: readonly string[], separator: string): string {
  checkLength(parts.reduce((length, part) => length + part.length + separator.length, -separator.length));
  return parts.join(separator);
}
