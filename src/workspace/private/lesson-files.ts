import { isUtf8 } from 'node:buffer';
import { formatLesson, MAX_LESSON_BYTES, parseLesson } from '../../run/lessons/lesson-file.ts';
import {
  type FiledLesson,
  isInLessonsDir,
  LESSONS_DIR,
  type LeftOutLesson,
  type Lesson,
} from '../../run/lessons/lessons.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import { type GitRepo, gitList } from '../git/commands.ts';
import { type Difference, type Entry, MODE, readBlobs, writeBlob } from '../git/objects.ts';
import type { WorkspaceDirectory } from './directory.ts';

interface ListedFile extends Entry {
  readonly file: string;
  readonly size: number;
}

/** The lessons of a commit, in the order of their names, and the files of that folder that are none. */
export async function readLessons(
  repo: GitRepo,
  commit: string,
): Promise<{ lessons: FiledLesson[]; unreadable: LeftOutLesson[] }> {
  const files = (await listLessonFiles(repo, commit)).filter(({ file }) => !/\/(\.[^/]*|readme\.md)$/i.test(file));
  const sizes = new Map(files.filter((each) => !whyNotRead(each)).map(({ hash, size }) => [hash, size]));
  const contents = new Map<string, Buffer>();
  for await (const [blob, content] of readBlobs(repo, sizes)) contents.set(blob, content);
  const [lessons, unreadable]: [FiledLesson[], LeftOutLesson[]] = [[], []];
  for (const listed of files) {
    try {
      lessons.push({ file: listed.file, ...lessonIn(listed, contents.get(listed.hash)) });
    } catch (error) {
      unreadable.push({ file: listed.file, reason: messageOf(error) });
    }
  }
  return { lessons, unreadable };
}

/** Puts each lesson's file in the directory, and returns its blob. For use inside `exclusively`. */
export async function writeLessons(
  directory: WorkspaceDirectory,
  lessons: readonly FiledLesson[],
): Promise<{ file: string; blob: string }[]> {
  const entries = new Map<string, Entry>();
  for (const lesson of lessons)
    entries.set(lesson.file, await writeBlob({ ...directory.repo, encoding: 'utf8' }, formatLesson(lesson)));
  await directory.add(entries);
  return [...entries].map(([file, { hash }]) => ({ file, blob: hash }));
}

/** The files of the lessons' folder that are neither as the base has them, nor as a reviewer's decision wrote them. */
export async function unaccountedLessons(
  repo: GitRepo,
  tree: string,
  changes: readonly Difference[],
  written: ReadonlyMap<string, string>,
): Promise<string[]> {
  const changed = changes.map(({ path }) => path).filter(isInLessonsDir);
  const listed = written.size > 0 ? await listLessonFiles(repo, tree) : [];
  const intact = new Set(listed.filter(({ file, hash }) => written.get(file) === hash).map(({ file }) => file));
  return [...new Set([...changed, ...written.keys()])].filter((file) => !intact.has(file));
}

async function listLessonFiles(repo: GitRepo, tree: string): Promise<ListedFile[]> {
  const args = ['ls-tree', '-r', '-z', '--long', '--full-tree', tree, '--', LESSONS_DIR];
  return (await gitList({ ...repo, encoding: 'utf8' }, args)).map((row) => {
    const tab = row.indexOf('\t');
    const [mode = '', , hash = '', size] = row.slice(0, tab).split(/ +/);
    return { file: row.slice(tab + 1), mode, hash, size: Number(size) };
  });
}

function whyNotRead({ file, mode, size }: ListedFile): string | undefined {
  if (mode !== MODE.file && mode !== MODE.executable) return 'it is a link or a submodule';
  if (!/\.md$/i.test(file)) return 'its name does not end in .md';
  return size > MAX_LESSON_BYTES ? `it is longer than ${MAX_LESSON_BYTES} bytes` : undefined;
}

function lessonIn(listed: ListedFile, content: Buffer | undefined): Lesson {
  const problem = whyNotRead(listed);
  if (problem) throw new Failure(problem);
  if (!content || !isUtf8(content)) throw new Failure('it is not UTF-8 text');
  return parseLesson(content.toString());
}
