import { byteLength } from '../../values/text.ts';
import type { FiledLesson, LeftOutLesson, Lesson, LessonChoice } from './lessons.ts';

export const MAX_PROMPT_LESSON_BYTES = 16 * 1024;

export interface LessonSources {
  /** From this run's reviewers, oldest first. */
  readonly remembered: readonly FiledLesson[];
  readonly ofBase: readonly FiledLesson[];
  /** Whether the work is known to concern this path or glob. */
  concerns(path: string): boolean;
}

/**
 * Fills a prompt's room: first with this run's own lessons, then those about files that the work concerns, then those
 * that hold everywhere. Lessons about other files come last, and are not dropped while there is room, since nobody
 * knows yet which files the agent will touch.
 */
export function chooseLessons({ remembered, ofBase, concerns }: LessonSources): LessonChoice {
  const own = new Set(remembered.map(({ file }) => file));
  const others = ofBase.filter(({ file }) => !own.has(file));
  const ranks = new Map(others.map((each) => [each, !each.paths ? 1 : each.paths.some(concerns) ? 0 : 2]));
  const ranked = [0, 1, 2].flatMap((rank) => others.filter((each) => ranks.get(each) === rank));
  const [given, leftOut]: [FiledLesson[], LeftOutLesson[]] = [[], []];
  let room = MAX_PROMPT_LESSON_BYTES;
  for (const lesson of [...remembered.toReversed(), ...ranked]) {
    const size = byteLength(`${lessonItem(lesson)}\n`);
    if (size > room) {
      leftOut.push({ file: lesson.file, reason: `a prompt has room for ${MAX_PROMPT_LESSON_BYTES / 1024} KiB` });
      continue;
    }
    room -= size;
    given.push(lesson);
  }
  return { given, leftOut };
}

/** A lesson as an item of a Markdown list. */
export function lessonItem({ text, paths }: Lesson): string {
  return `- ${paths ? `For ${paths.join(', ')}: ` : ''}${text}`.replace(/\n(?=.)/g, '\n  ');
}
