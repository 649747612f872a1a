import type { Feedback, PushBackEntry } from '../../run/feedback.ts';

/** Appends a reviewer's feedback to a resolved prompt. Earlier rounds follow, so that a new agent does not undo them. */
export function withPushBackBlock(prompt: string, feedback: Feedback | undefined): string {
  if (!feedback) return prompt;
  const { latest, earlier, previousStdout } = feedback;
  return [
    prompt.trimEnd(),
    '## Push-back Context',
    `Push-back iteration: ${latest.iteration}${previousStdout ? `\nPrevious stdout log: ${previousStdout}` : ''}`,
    ...section('Reviewer feedback:', latest),
    ...earlier.flatMap((entry) => section(`Earlier feedback (iteration ${entry.iteration}):`, entry)),
  ].join('\n\n');
}

function section(label: string, { inputs }: PushBackEntry): string[] {
  const keys = Object.keys(inputs).sort();
  return keys.length === 0 ? [] : [[label, ...keys.map((key) => `- ${key}: ${inputs[key]}`)].join('\n')];
}
