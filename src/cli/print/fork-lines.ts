import type { RunRef } from '../../run/events.ts';
import type { Invocation } from '../invocation.ts';
import { commandToType } from './next-commands.ts';
import { print } from './output.ts';

export function printFork(call: Invocation, { name, id }: RunRef, round: number): void {
  print(`Run ${name}:${id} waits at round ${round}. To decide it:`);
  print(`  ${commandToType(call, ['review'], `${name}:${id}`)}`);
}
