import type { Engine } from '../runtime/context/engine.ts';
import { stayWith } from '../services/runs/stay-with.ts';
import { timeText } from '../values/time.ts';
import { runLabel } from '../workflow/full-name.ts';
import type { Invocation } from './invocation.ts';
import { commandToType } from './print/next-commands.ts';

/** Stays with a run through its waits for usage limits, and says each time until when. */
export function stay(engine: Engine, call: Invocation, key: string): Promise<void> {
  return stayWith(engine, key, ({ name, id, resumesAt }) => {
    const retry = commandToType(call, ['retry', '--run-id', id], name);
    const message = `waiting until ${timeText(resumesAt)}, even if this terminal is closed. To try at once: ${retry}`;
    engine.observer.log?.({ at: engine.clock.now(), level: 'warn', message, run: runLabel({ name, id }) });
  });
}
