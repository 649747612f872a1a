import type { Round } from '../node.ts';

// A lesson is a reviewer's correction that is kept in the repository, for the agents of later runs. It is a fact of the
// run in which it was given, and reaches the repository as a file in that run's change.

export const LESSONS_DIR = '.reprise/lessons';

export interface Lesson {
  readonly text: string;
  /** The files, directories or globs that it is about, from the repository's root. Absent if it holds everywhere. */
  readonly paths?: readonly string[];
}

export interface FiledLesson extends Lesson {
  /** From the repository's root. */
  readonly file: string;
}

/** A file of the lessons' folder that is in no prompt. */
export interface LeftOutLesson {
  readonly file: string;
  readonly reason: string;
}

export interface LessonChoice {
  readonly given: readonly FiledLesson[];
  readonly leftOut: readonly LeftOutLesson[];
}

export interface LessonLog {
  /** The workspace's first base, whose lessons the run gets. A later one may hold an edit by the run's own agent. */
  readonly base: string;
  /** What this run's reviewers asked to keep, by file. */
  readonly remembered: Map<string, FiledLesson>;
  /** The blob of each of those that is in the workspace's files. The others have yet to be written. */
  readonly written: Map<string, string>;
  /** Each with the number of operations that the run had opened by then. */
  readonly choices: (LessonChoice & { readonly operations: number })[];
}

export type LessonFact =
  /** `tree` is the snapshot that has them. */
  | {
      readonly type: 'lessons.written';
      readonly tree: string;
      readonly files: readonly { readonly file: string; readonly blob: string }[];
    }
  /** A prompt's lessons, less those of which the journal says the same already. */
  | ({ readonly type: 'lessons.chosen' } & LessonChoice);

export function emptyLessonLog(base: string): LessonLog {
  return { base, remembered: new Map(), written: new Map(), choices: [] };
}

/** A lesson that is given again is written again, which mends its file. */
export function remember({ remembered, written }: LessonLog, lessons: readonly FiledLesson[]): void {
  for (const lesson of lessons) {
    remembered.set(lesson.file, lesson);
    written.delete(lesson.file);
  }
}

export function isInLessonsDir(path: string): boolean {
  return `${path}/`.startsWith(`${LESSONS_DIR}/`);
}

/** The lessons that agents have had, before a round or so far, and those that none of them has. */
export function lessonsHad(log: LessonLog | undefined, round?: Pick<Round, 'operation'>): LessonChoice {
  const choices = log?.choices.filter(({ operations }) => !round || operations < round.operation) ?? [];
  const given = new Map(choices.flatMap(({ given }) => given).map((each) => [each.file, each]));
  const leftOut = new Map(choices.flatMap(({ leftOut }) => leftOut).map((each) => [each.file, each]));
  return { given: [...given.values()], leftOut: [...leftOut.values()].filter(({ file }) => !given.has(file)) };
}

/** The part of a choice that the journal does not have yet, if any. */
export function newsIn(choice: LessonChoice, log: LessonLog): LessonChoice | undefined {
  const had = lessonsHad(log);
  const wasGiven = new Set(had.given.map(({ file }) => file));
  const wasLeftOut = new Set(had.leftOut.map(({ file }) => file));
  const given = choice.given.filter(({ file }) => !wasGiven.has(file));
  const leftOut = choice.leftOut.filter(({ file }) => !wasGiven.has(file) && !wasLeftOut.has(file));
  return given.length + leftOut.length > 0 ? { given, leftOut } : undefined;
}
