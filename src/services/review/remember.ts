import { createHash } from 'node:crypto';
import { titleOf } from '../../run/decisions.ts';
import type { Decision } from '../../run/events.ts';
import { formatLesson, MAX_LESSON_BYTES, normalLesson } from '../../run/lessons/lesson-file.ts';
import { type FiledLesson, LESSONS_DIR, type Lesson } from '../../run/lessons/lessons.ts';
import type { StepNode } from '../../run/node.ts';
import type { Journal } from '../../runtime/journal/journal.ts';
import { messageOf, Refusal } from '../../values/failure.ts';
import { maskText } from '../../values/secrets.ts';

const MAX_LESSONS = 50;
const NAME_WORDS = 6;
const NAME_LENGTH = 48;

/** Makes a push-back keep these lessons. No decision means that it is stored already. */
export function withLessons(
  { state, secrets }: Journal,
  node: StepNode,
  decision: Decision | undefined,
  asked: readonly Lesson[],
): Decision | undefined {
  if (decision && decision.type !== 'task.pushed-back') throw new Refusal('invalid', 'only a push-back keeps lessons');
  if (!state.workspace || node.copy)
    throw new Refusal('invalid', `a lesson is kept in the run's own workspace, and ${titleOf(node)} reviews none`);
  if (asked.length > MAX_LESSONS) throw new Refusal('too-large', `a push-back keeps at most ${MAX_LESSONS} lessons`);
  const mask = (text: string): string => maskText(text, secrets);
  const lessons = asked.map(({ text, paths }) => filed({ text: mask(text), paths: paths?.map(mask) }));
  if (decision) return { ...decision, lessons };
  if (lessons.every(({ file }) => state.workspace?.lessons.remembered.has(file))) return undefined;
  throw new Refusal('conflict', `${titleOf(node)} was already pushed back, without that lesson`);
}

/** The name follows from the content, so runs side by side never add different files under one name. */
function filed(asked: Lesson): FiledLesson {
  let lesson: Lesson;
  try {
    lesson = normalLesson(asked);
  } catch (error) {
    throw new Refusal('invalid', `the lesson cannot be kept: ${messageOf(error)}`);
  }
  const content = formatLesson(lesson);
  if (Buffer.byteLength(content) > MAX_LESSON_BYTES)
    throw new Refusal('too-large', `the lesson cannot be kept: it is longer than ${MAX_LESSON_BYTES} bytes`);
  const plain = lesson.text.normalize('NFKD').replace(/\p{M}|['’]/gu, '');
  const words = plain.toLowerCase().match(/[a-z0-9]+/g) ?? ['lesson'];
  const title = words.slice(0, NAME_WORDS).join('-').slice(0, NAME_LENGTH);
  const hash = createHash('sha256').update(content).digest('hex').slice(0, 8);
  return { file: `${LESSONS_DIR}/${title}-${hash}.md`, ...lesson };
}
