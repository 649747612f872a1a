import type { Slots } from '../../runtime/context/cluster.ts';
import { withParentRuns } from '../../runtime/context/owned-run.ts';
import type { StepAttempt } from '../../runtime/context/step-attempt.ts';
import type { Driver } from '../../runtime/driver/driver.ts';

const POLL_MS = 100;

interface Loan {
  /** The driver of the run that the worker took, which may be an ancestor of the one that waits. */
  readonly lender: Driver;
  isOver: boolean;
}

/**
 * Counts a worker's slots. A run with nothing but waits is parked, which frees its slot. A chat that waits for a tool
 * cannot be parked, so it lends its slot; otherwise it could block the very child that it waits for.
 */
export class WorkerSlots implements Slots {
  taken = 0;
  private readonly loans = new Set<Loan>();

  constructor(private readonly limit: number) {}

  /** A run that wants its slot back counts as having it, so it comes before new ones. */
  get hasRoom(): boolean {
    return this.taken - this.lenders(({ lender }) => lender.isWaiting) < this.limit;
  }

  async lendDuring({ work, signal }: StepAttempt, wait: Promise<void>): Promise<void> {
    const loan: Loan = { lender: withParentRuns(work.run).at(-2)?.caller?.driver ?? work.driver, isOver: false };
    this.loans.add(loan);
    try {
      await wait;
      loan.isOver = true;
      const busy = (): number => this.taken - this.lenders(({ lender, isOver }) => isOver || lender.isWaiting);
      while (!signal.aborted && busy() >= this.limit) await work.run.engine.clock.sleep(POLL_MS);
    } finally {
      this.loans.delete(loan);
    }
  }

  private lenders(counts: (loan: Loan) => boolean): number {
    return new Set([...this.loans].filter(counts).map(({ lender }) => lender)).size;
  }
}
