import { lessonItem } from '../../run/lessons/choose-lessons.ts';
import { LESSONS_DIR, type Lesson } from '../../run/lessons/lessons.ts';
import type { Feedback } from '../../run/push-back.ts';
import type { Attempt } from '../action.ts';
import { feedbackParagraphs } from '../feedback-text.ts';
import { fenced } from './fenced.ts';
import { checksParagraphs } from './under-checks.ts';

/** What one argument may hold, less a margin for the note that feedback was left out. */
const ARGUMENT_BYTES = 127 * 1024;

type PromptContext = Pick<Attempt, 'feedback' | 'failedCheck' | 'checks' | 'questionFile' | 'lessons'>;

/**
 * Appends lessons, a reviewer's feedback and the last failed check to the step's prompt. If the prompt must fit one
 * command-line argument, `argumentRest` is the other text in that argument.
 */
export function promptFor(written: string, context: PromptContext, argumentRest?: string): string {
  const { feedback, failedCheck, lessons = [] } = context;
  const checks = checksParagraphs(context);
  if (!feedback && !failedCheck && checks.length + lessons.length === 0) return written;
  const compose = (roomBytes?: number): string =>
    [
      written.trimEnd(),
      ...(lessons.length > 0 ? lessonsBlock(lessons) : []),
      ...(feedback ? pushBackBlock(feedback, roomBytes) : []),
      ...checks,
      ...(failedCheck ? failedCheckBlock(failedCheck) : []),
    ].join('\n\n');
  return compose(
    argumentRest === undefined ? undefined : ARGUMENT_BYTES - Buffer.byteLength(compose(0) + argumentRest),
  );
}

function lessonsBlock(lessons: readonly Lesson[]): string[] {
  return [
    '## Lessons',
    `Reviewers of this repository ask that all work follows these. The files in ${LESSONS_DIR}/ are theirs: leave them as they are.`,
    lessons.map(lessonItem).join('\n'),
  ];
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
