import type { Feedback } from '../../run/push-back.ts';
import type { Attempt } from '../action.ts';
import { feedbackParagraphs } from '../feedback-text.ts';

/** What one argument may hold, less a margin for the note that feedback was left out. */
const ARGUMENT_BYTES = 127 * 1024;

type PromptContext = Pick<Attempt, 'feedback' | 'failedCheck'>;

/**
 * Appends a reviewer's feedback and the last failed check to the step's prompt. If the prompt must fit one command-line
 * argument, `argumentRest` is the other text in that argument.
 */
export function promptFor(written: string, { feedback, failedCheck }: PromptContext, argumentRest?: string): string {
  if (!feedback && !failedCheck) return written;
  const compose = (roomBytes?: number): string =>
    [
      written.trimEnd(),
      ...(feedback ? pushBackBlock(feedback, roomBytes) : []),
      ...(failedCheck ? failedCheckBlock(failedCheck) : []),
    ].join('\n\n');
  return compose(
    argumentRest === undefined ? undefined : ARGUMENT_BYTES - Buffer.byteLength(compose(0) + argumentRest),
  );
}

function pushBackBlock(feedback: Feedback, roomBytes?: number): string[] {
  const { latest, previousStdout } = feedback;
  return [
    '## Push-back Context',
    `Push-back iteration: ${latest.iteration}${previousStdout ? `\nPrevious stdout log: ${previousStdout}` : ''}`,
    ...feedbackParagraphs(feedback, roomBytes),
  ];
}

function failedCheckBlock({ command, output }: NonNullable<PromptContext['failedCheck']>): string[] {
  return [
    '## Failed Check',
    'This check ran after the previous attempt, and did not pass:',
    fenced(command),
    'The end of its output:',
    fenced(output),
  ];
}

/** The fence is longer than any in the text, which therefore cannot close it. No command line can hold a NUL. */
function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.replaceAll('\0', '').trimEnd()}\n${fence}`;
}
