import { LIMITS, type LimitName, limitMessage } from '../limits.ts';
import { formatPosition, type Problem } from '../problem.ts';
import type { Field } from './field.ts';

/** Thrown when nothing more can be checked. The reason is already in the report. */
export class LoadAborted extends Error {}

export interface Warning {
  readonly field: Field;
  readonly message: string;
  readonly kind?: 'old-spelling';
}

/**
 * The errors and warnings of one load, and how much of each limit it has used.
 *
 * A stored definition was accepted once, so a rule that it breaks now came later, and must not strand its run. Its
 * report therefore drops every broken rule and limit, and keeps only what the loader cannot read at all: bad YAML,
 * an unknown key or action, a value that cannot be computed. For that to work, a new check must only report with
 * `error`: it may not change or leave out the value that it objects to.
 */
export class LoadReport {
  /** Counts repeats too, so that a caller can tell whether its own check failed. */
  failures = 0;
  readonly warnings: Warning[] = [];
  private readonly distinct = new Map<string, Problem>();
  private readonly used = new Map<LimitName, number>();

  constructor(private readonly isStored = false) {}

  get problems(): Problem[] {
    return [...this.distinct.values()];
  }

  /** Records a broken rule. */
  add(problem: Problem): void {
    if (!this.isStored) this.addUnreadable(problem);
  }

  /** Records a broken rule after which the load ends, such as a limit. */
  refuse(problem: Problem): void {
    if (!this.isStored) this.abort(problem);
  }

  /** Records that a value cannot be made from what is written. Repeats, as from an anchor, are listed once. */
  addUnreadable(problem: Problem): void {
    this.failures++;
    const key = `${formatPosition(problem)} ${problem.message}`;
    if (this.distinct.has(key)) return;
    if (this.distinct.size === LIMITS.problems.max) {
      this.abort({ ...problem, field: '', message: limitMessage('problems'), unsupported: undefined });
    }
    this.distinct.set(key, problem);
  }

  abort(problem: Problem): never {
    this.distinct.set('', problem);
    throw new LoadAborted();
  }

  spend(limit: LimitName, amount: number, field: Field): void {
    const used = (this.used.get(limit) ?? 0) + amount;
    if (used > LIMITS[limit].max) this.refuse(field.problem(limitMessage(limit)));
    this.used.set(limit, used);
  }
}
