import type { Workplace } from '../../actions/action.ts';
import { throwIfFailed } from '../../actions/command/launch-failure.ts';
import { runCommand } from '../../actions/command/run-command.ts';
import type { AttemptResult } from '../../run/events.ts';
import type { SharedTree } from '../../run/shared-trees.ts';
import type { Step } from '../../workflow/step.ts';
import { attemptFor, runAction } from './action.ts';
import type { Streams } from './streams.ts';
import { noteWithheld } from './withheld.ts';
import type { Work } from './work.ts';

export interface StepAttempt {
  readonly work: Work;
  readonly step: Step;
  readonly place: Workplace;
  readonly streams: Streams;
  /** Aborts on the step's timeout as well as when the operation is cancelled. */
  readonly signal: AbortSignal;
  readonly deadline: number;
  /** Where coding agents have worked during the attempt. */
  readonly agentDirs: Set<string>;
  readonly sharedTrees: SharedTree[];
}

/** Success by default. A body may also fail by throwing. */
export type BodyResult = Partial<Omit<AttemptResult, 'outputMatched' | 'agentDirs' | 'sharedTrees'>>;

export async function runBody(attempt: StepAttempt): Promise<BodyResult> {
  const { body } = attempt.step;
  switch (body.kind) {
    case 'run':
    case 'exec':
      if (attempt.work.isAdopted && (await attempt.work.hasLaunched())) {
        // It is not planned again: what that needs, such as its input file, may be gone, and by its own doing.
        throwIfFailed(await attempt.streams.launch({ commands: [], cwd: attempt.place.cwd, env: {} }, {}));
        return {};
      }
      if (body.kind === 'run') noteWithheld(attempt, body.texts);
      await runCommand(body, attemptFor(attempt));
      return {};
    case 'action':
      return runAction(body, attempt);
    case 'router':
      return (await import('./router.ts')).route(body, attempt);
    case 'child':
      return (await import('./children/call-step.ts')).callWorkflows(body, attempt);
    case 'foreach':
      return (await import('./foreach.ts')).runLoop(body, attempt);
    case 'director':
      return (await import('./director/direct.ts')).direct(attempt);
    case 'task':
      throw new Error(`a ${body.kind} step has no body to run`);
  }
}
