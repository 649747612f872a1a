import { type Clock, systemClock } from './clock.ts';
import { diskFiles, type Files } from './files.ts';
import { type ProcessTable, processTable } from './process-table.ts';

/** What launching and adopting commands needs of a machine. */
export interface OperatingSystem {
  readonly clock: Clock;
  readonly files: Files;
  readonly processes: ProcessTable;
}

export const thisSystem: OperatingSystem = { clock: systemClock, files: diskFiles, processes: processTable };
