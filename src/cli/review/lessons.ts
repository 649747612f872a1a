import { lessonItem } from '../../run/lessons/choose-lessons.ts';
import type { Lesson, LessonChoice } from '../../run/lessons/lessons.ts';
import type { Form } from '../../workflow/form.ts';
import type { Paint } from '../print/colour.ts';
import { oneLine } from '../print/safe-text.ts';
import { fillForm } from './fill-form.ts';

const LESSON: Form = {
  type: 'object',
  properties: {
    lesson: { type: 'string', title: 'What should this agent and later ones remember?' },
    path: { type: 'string', title: 'Only for this file, directory or glob' },
  },
  required: ['lesson'],
  additionalProperties: false,
};

/** Returns nothing if the person backs out. */
export async function askLesson(draft: Map<string, string>): Promise<Lesson | undefined> {
  if (!(await fillForm(LESSON, draft))) return undefined;
  return { text: draft.get('lesson') ?? '', paths: [draft.get('path') ?? []].flat() };
}

export function lessonsSection({ given, leftOut }: LessonChoice, paint: Paint): string[] {
  const lines = [
    ...given.map((lesson) => oneLine(lessonItem(lesson))),
    ...leftOut.map(({ file, reason }) => paint('yellow', oneLine(`! ${file} was left out: ${reason}`))),
  ];
  return lines.length > 0 ? [[paint('bold', '== Lessons that agents had'), ...lines].join('\n')] : [];
}
