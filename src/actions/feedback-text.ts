import type { Feedback, PushBackEntry } from '../run/push-back.ts';

const MAX_EARLIER_BYTES = 32 * 1024;
const SEPARATOR_BYTES = 2;

/**
 * Formats a reviewer's feedback as paragraphs of a prompt. The latest is always whole. Earlier rounds follow, so that
 * their fixes are not undone, and the oldest are dropped to fit `roomBytes`.
 */
export function feedbackParagraphs({ latest, earlier }: Feedback, roomBytes = MAX_EARLIER_BYTES): string[] {
  const paragraphs = earlier.flatMap((entry) => paragraphOf(`Earlier feedback (iteration ${entry.iteration}):`, entry));
  let left = Math.min(roomBytes, MAX_EARLIER_BYTES);
  const omitted =
    paragraphs.findLastIndex((paragraph) => {
      left -= Buffer.byteLength(paragraph) + SEPARATOR_BYTES;
      return left < 0;
    }) + 1;
  const note = `The feedback of the ${omitted === 1 ? 'first push-back' : `first ${omitted} push-backs`} is left out for length.`;
  const undone = `The files have been put back as they were in round ${latest.fromRound} of the review. Later edits are undone.`;
  return [
    ...(latest.fromRound ? [undone] : []),
    ...paragraphOf('Reviewer feedback:', latest),
    ...(omitted > 0 ? [note] : []),
    ...paragraphs.slice(omitted),
  ];
}

function paragraphOf(heading: string, { inputs }: PushBackEntry): string[] {
  const keys = Object.keys(inputs).sort();
  return keys.length === 0 ? [] : [[heading, ...keys.map((key) => `- ${key}: ${inputs[key]}`)].join('\n')];
}
