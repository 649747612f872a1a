import type { Launch, LaunchResult } from '../../process/launch.ts';
import type { Scope, Variables } from '../../values/scope.ts';
import type { Condition, Step } from '../../workflow/step.ts';
import type { ExecutionContext } from '../action.ts';

/** What building a command needs. `mask` detects secrets, which must never go on a command line. */
export interface CommandContext extends ExecutionContext {
  mask(text: string): string;
}

/** What running a condition or an `eval` needs, for a step or for the run itself. */
export interface ConditionContext extends CommandContext {
  readonly step?: Step;
  readonly hostVariables: Variables;
  /** The value that a router saw, if it succeeded. */
  routerValue(router: string): string | undefined;
  /** Whether a test says that the condition is met, in place of running it. */
  scriptedVerdict?(condition: Condition): boolean | undefined;
  /** Runs commands whose output reaches no log. */
  probe(launch: Launch, options: { captures?: boolean; timeoutMs?: number }): Promise<LaunchResult>;
}

/** A copy of the context with another scope. A spread would lose the methods of a class. */
export function withScope(context: ExecutionContext, scope: Scope, mask: CommandContext['mask']): CommandContext {
  const { workflow, cwd, defaultShell } = context;
  return { workflow, scope, cwd, defaultShell, privatePath: (name) => context.privatePath(name), mask };
}
