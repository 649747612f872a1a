import { throwIfFailed } from '../../actions/command/messages.ts';
import { runCommand } from '../../actions/command/run-command.ts';
import type { AttemptResult } from '../../run/events.ts';
import type { StepAttempt } from '../context/step-attempt.ts';
import { attemptFor, inItsContainer, runAction } from './action.ts';
import { noteWithheld } from './withheld.ts';

/** Success by default. A body may also fail by throwing. */
export type BodyResult = Partial<Omit<AttemptResult, 'outputMatched' | keyof StepAttempt>>;

export async function runBody(attempt: StepAttempt): Promise<BodyResult> {
  const { body } = attempt.step;
  switch (body.kind) {
    case 'run':
    case 'exec': {
      // An adopted command is not planned again, since it may have removed what that needs, such as its input file.
      const adopted = attempt.work.isAdopted && (await attempt.streams.adoptLaunch());
      if (adopted) {
        throwIfFailed(adopted);
        return {};
      }
      if (body.kind === 'run') noteWithheld(attempt, body.texts);
      await runCommand(body, await inItsContainer(attemptFor(attempt), attempt));
      return {};
    }
    case 'action':
      return runAction(body, attempt);
    case 'router':
      return (await import('./router.ts')).route(body, attempt);
    case 'child':
      return (await import('./children/call-step.ts')).callWorkflows(body, attempt);
    case 'foreach':
      if (body.bestOf) return (await import('./best-of/run-candidates.ts')).runCandidates(body, body.bestOf, attempt);
      return (await import('./foreach.ts')).runLoop(body, attempt);
    case 'director':
      return (await import('./director/direct.ts')).direct(attempt);
    case 'task':
      throw new Error(`a ${body.kind} step has no body to run`);
  }
}
