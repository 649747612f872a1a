import type { Launch, LaunchResult } from '../../process/launch.ts';
import type { Scope, Variables } from '../../values/scope.ts';
import type { Step } from '../../workflow/step.ts';
import type { Workplace } from '../action.ts';

/** Where commands are built. `mask` tells whether a text holds a secret, which no command line may. */
export interface CommandPlace extends Workplace {
  mask(text: string): string;
}

/** Where conditions and `eval` run: beside a step, or at the root of a run. */
export interface ProbePlace extends CommandPlace {
  readonly step?: Step;
  readonly hostVariables: Variables;
  /** The value that a router saw, if it succeeded. */
  routerValue(router: string): string | undefined;
  /** Runs commands whose output reaches no log. */
  probe(launch: Launch, options: { captures?: boolean; timeoutMs?: number }): Promise<LaunchResult>;
}

/** The same place with another scope. A spread would lose the methods of a class. */
export function withScope(place: Workplace, scope: Scope, mask: CommandPlace['mask']): CommandPlace {
  const { workflow, cwd, defaultShell } = place;
  return { workflow, scope, cwd, defaultShell, privatePath: (name) => place.privatePath(name), mask };
}
