import { LIMITS, type LimitName, limitMessage } from '../limits.ts';
import { formatPosition, type Problem } from '../problem.ts';
import type { Field } from './field.ts';

/** Thrown when nothing more can be checked. The reason is already in the report. */
export class Abandoned extends Error {}

/** Everything that one load finds wrong, and how much of each limit it has used. */
export class Report {
  /** Counts repeats too, so that a caller can tell whether its own check failed. */
  failures = 0;
  readonly warnings: { readonly field: Field; readonly message: string }[] = [];
  private readonly distinct = new Map<string, Problem>();
  private readonly used = new Map<LimitName, number>();

  get problems(): Problem[] {
    return [...this.distinct.values()];
  }

  /** A fault in `defaults`, an anchor or the base config is met once for each user, and reported once. */
  add(problem: Problem): void {
    this.failures++;
    const key = `${formatPosition(problem)} ${problem.message}`;
    if (this.distinct.has(key)) return;
    if (this.distinct.size === LIMITS.problems.most) {
      this.abandon({ ...problem, field: '', message: limitMessage('problems'), unsupported: undefined });
    }
    this.distinct.set(key, problem);
  }

  abandon(problem: Problem): never {
    this.distinct.set('', problem);
    throw new Abandoned();
  }

  spend(limit: LimitName, amount: number, field: Field): void {
    const used = (this.used.get(limit) ?? 0) + amount;
    if (used > LIMITS[limit].most) this.abandon(field.problem(limitMessage(limit)));
    this.used.set(limit, used);
  }
}
