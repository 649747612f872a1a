import { constants, open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { allQuestionsDir } from '../context/questions-dir.ts';
import type { Work } from '../context/work.ts';

const MAX_QUESTION_BYTES = 8 * 1024;

function questionsDir({ state, node }: Work): string {
  return join(allQuestionsDir(state), String(node.pass.logs?.operation));
}

/** Where this attempt's agent may write a question. The directory is the agent's, and is the same after a crash. */
export function questionFileOf(work: Work): string {
  return join(questionsDir(work), `question-${work.operation.number}.md`);
}

/** Makes the file's directory, and returns the file's path. */
export function offerQuestionFile(work: Work): string {
  const file = questionFileOf(work);
  work.run.engine.files.makeDir(dirname(file));
  return file;
}

export async function readQuestion(work: Work): Promise<string | undefined> {
  const path = questionFileOf(work);
  if (work.run.engine.files.size(path) === 0) return undefined;
  // A contained agent could leave a link to a file that it may not read.
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(
    () => undefined,
  );
  try {
    if (!file || !(await file.stat()).isFile()) return undefined;
    const { buffer, bytesRead } = await file.read(Buffer.alloc(MAX_QUESTION_BYTES));
    return buffer.toString('utf8', 0, bytesRead).trim() || undefined;
  } finally {
    await file?.close();
  }
}

/** The file is not masked, so it goes once the journal has the question. */
export function forgetQuestions(work: Work): Promise<void> {
  return work.run.engine.files.removeTree(questionsDir(work));
}
