import { compileGlob } from '../../../actions/file/inputs.ts';
import { awaitingChoice } from '../../../run/best-of.ts';
import { chooseLessons } from '../../../run/lessons/choose-lessons.ts';
import { LESSONS_DIR, type Lesson, newsIn } from '../../../run/lessons/lessons.ts';
import { Failure } from '../../../values/failure.ts';
import type { Work } from '../../context/work.ts';
import { isInWorkspace } from './owner.ts';
import { RunWorkspace } from './run-workspace.ts';

/** Adds to the change the lessons that reviewers have given since the last time. It may be repeated after a crash. */
export async function writeNewLessons(work: Work, workspace: RunWorkspace): Promise<void> {
  const { remembered, written } = workspace.facts.lessons;
  const unwritten = [...remembered.values()].filter(({ file }) => !written.has(file));
  const { node } = work.operation;
  // Choosing a candidate of `best_of` replaces the files, so the lessons wait for that.
  if (unwritten.length === 0 || work.run.candidate || (node && awaitingChoice(node))) return;
  const { directory } = workspace;
  const { writeLessons } = await work.run.engine.privateCheckouts();
  const files = await directory.exclusively(() => writeLessons(directory, unwritten));
  const reading = await workspace.save();
  if (reading) await workspace.record({ type: 'lessons.written', tree: reading.tree, files });
}

/** The lessons for an agent or a critic that works on this task in this directory. The journal is told which. */
export async function lessonsFor(work: Work, cwd: string, task: string): Promise<readonly Lesson[]> {
  const workspace = isInWorkspace(work.run, cwd) ? await RunWorkspace.of(work) : undefined;
  if (!workspace) return [];
  const { directory } = workspace;
  const { lessons: log, snapshot } = workspace.facts;
  const { readLessons } = await work.run.engine.privateCheckouts();
  const { lessons: ofBase, unreadable } = await readLessons(directory.repo, log.base).catch((error) => {
    // A machine that joins the run after a forced push may lack that commit.
    if (!(error instanceof Failure) || work.signal.aborted) throw error;
    return { lessons: [], unreadable: [{ file: LESSONS_DIR, reason: error.message }] };
  });
  const changed = ofBase.some(({ paths }) => paths) ? await directory.filesChanged(snapshot.base, snapshot.tree) : [];
  const known = [...changed.map(({ path }) => path), ...pathsNamedIn(task)];
  const { given, leftOut } = chooseLessons({
    remembered: [...log.remembered.values()],
    ofBase,
    concerns: (scope): boolean => known.some(coveredBy(scope)),
  });
  const news = newsIn({ given, leftOut: [...unreadable, ...leftOut] }, log);
  if (news) await workspace.record({ type: 'lessons.chosen', ...news });
  return given;
}

function pathsNamedIn(task: string): Set<string> {
  return new Set(task.match(/[^\s`'",:;]+/g)?.map((word) => word.replace(/^\.\/|\.$/g, '')));
}

/** A file's own name may hold a glob's characters, as `pages/[id].tsx` does, and may be no valid glob at all. */
function coveredBy(scope: string): (path: string) => boolean {
  const isBelow = (path: string): boolean => `${path}/`.startsWith(`${scope}/`);
  try {
    const globs = [compileGlob(scope), compileGlob(`${scope}/**`)];
    return (path) => isBelow(path) || globs.some((matches) => matches(path));
  } catch {
    return isBelow;
  }
}
