import { Failure, StoreFailure } from '../../values/failure.ts';
import type { Engine } from '../context/engine.ts';
import type { Driver } from '../driver/driver.ts';

/** Call between reading a run's journal and changing it. `parent` drives the run that called it. */
export function checkMayChange({ cluster }: Engine, parent?: Driver): void {
  // A fault of the store is tried again, where any other would become the failure of a step.
  if (cluster?.lease.isHeld === false)
    throw new StoreFailure('this process has lost its lease on the store, and takes no run until it has another');
  // The parent may have been taken again by now, and only its new driver knows what is wanted of the child.
  if (parent?.isOver) throw new Failure('the parent run has been given up');
}
