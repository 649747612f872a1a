import type { CommandContext } from '../../actions/command/context.ts';
import type { Step } from '../../workflow/step.ts';
import type { Work } from '../context/work.ts';
import { containedAttempt } from './contained-attempt.ts';
import type { Launching } from './launch.ts';

/** A check runs what an agent wrote, so it goes into the agent's container, or a new one like it. */
export function containedCheck(
  text: string,
  context: CommandContext & Pick<Launching, 'launch'>,
  work: Work,
): Promise<Launching> {
  const { step: agent, id } = work.node;
  const step: Step = {
    ...agent,
    body: { kind: 'run', form: 'script', texts: [text], shell: { words: [], packages: [] } },
    output: { declared: [] },
    container:
      typeof agent.container === 'object' ? { ...agent.container, name: undefined, isKept: false } : agent.container,
  };
  const notice = (message: string): void => work.run.log.notice(`step "${id}": ${message}`);
  return containedAttempt({ ...context, step, signal: work.signal, notice }, work);
}
