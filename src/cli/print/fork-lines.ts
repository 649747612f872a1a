import type { RunRef } from '../../run/events.ts';
import { runLabel } from '../../workflow/full-name.ts';
import type { Invocation } from '../invocation.ts';
import { commandToType } from './next-commands.ts';
import { print } from './output.ts';

export function printFork(call: Invocation, { name, id }: RunRef, round: number): void {
  print(`Run ${runLabel({ name, id })} waits at round ${round}. To decide it:`);
  print(`  ${commandToType(call, ['review'], `${name}:${id}`)}`);
}
