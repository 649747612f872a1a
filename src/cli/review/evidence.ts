import { evidenceFilePath } from '../../engine/evidence/blobs.ts';
import { diffTrees } from '../../engine/evidence/tree-diff.ts';
import { formatOf, isPatch } from '../../engine/review/file-kinds.ts';
import type { EvidenceFile } from '../../run/evidence.ts';
import type { Round } from '../../run/node.ts';
import { messageOf } from '../../values/failure.ts';
import { hasColour, type Paint } from '../print/colour.ts';
import { readPart } from '../print/log-tail.ts';
import { escapeControls, oneLine, plain, withColours } from '../print/safe-text.ts';
import { sizeText } from '../print/words.ts';

const MOST_BYTES = 4 * 2 ** 20;
const DIFF_TIMEOUT_MS = 2000;

/** What was recorded when the last round opened: first what is new since the round before, then all of it. */
export async function evidenceSections(dir: string, rounds: readonly Round[], paint: Paint): Promise<string[]> {
  const { trees = [], files = [], problems = [] } = rounds.at(-1)?.evidence ?? {};
  const before = rounds.at(-2);
  const sections = problems.map((problem) => paint('yellow', `! ${oneLine(problem)}`));
  const add = async (title: string, read: () => Promise<string>): Promise<void> => {
    const body = await read().catch((error) => paint('yellow', `It cannot be shown: ${oneLine(messageOf(error))}`));
    sections.push(`${paint('bold', `== ${oneLine(title)}`)}\n${body.trimEnd()}`);
  };
  const treeChange = async (checkout: string, from: string | undefined, to: string): Promise<string> =>
    colouredDiff(await diffTrees(dir, checkout, from, to), paint) || paint('yellow', 'No files changed.');

  for (const { checkout, tree } of trees) {
    const earlier = before?.evidence.trees.find((each) => each.checkout === checkout)?.tree;
    if (earlier)
      await add(`Changed since round ${before?.number}: ${checkout}`, () => treeChange(checkout, earlier, tree));
  }
  for (const file of files) {
    const earlier = before?.evidence.files.find(({ path }) => path === file.path);
    if (earlier && earlier.blob !== file.blob && isProse(earlier) && isProse(file)) {
      await add(`Changed since round ${before?.number}: ${file.path}`, () => fileChange(dir, earlier, file, paint));
    }
  }
  const wholeChanges = new Set<string>();
  for (const { checkout, base, tree } of trees) {
    await add(`The whole change: ${checkout}`, async () => {
      const change = await treeChange(checkout, base, tree);
      wholeChanges.add(change);
      return change;
    });
  }
  for (const file of files) {
    const isSame =
      file.blob && before?.evidence.files.some(({ path, blob }) => path === file.path && blob === file.blob);
    await add(`${file.path}${isSame ? ` (as in round ${before?.number})` : ''}`, async () => {
      const text = fileText(dir, file, paint);
      return wholeChanges.has(text) ? 'The same as the whole change, above.' : text;
    });
  }
  return sections;
}

function isLog({ path }: EvidenceFile): boolean {
  return formatOf(path, 'artifact', false) === 'log';
}

/** A diff of two logs, or of two diffs, helps nobody. */
function isProse(file: EvidenceFile): boolean {
  return file.blob !== undefined && (file.size ?? 0) <= MOST_BYTES && !isLog(file) && !isPatch(file.path);
}

async function fileChange(dir: string, from: EvidenceFile, to: EvidenceFile, paint: Paint): Promise<string> {
  const [old = '', current = ''] = [from, to].map(({ blob = '', size = 0 }) =>
    readPart(evidenceFilePath(dir, blob), 0, size).toString(),
  );
  if (old.includes('\0') || current.includes('\0')) return 'A binary file, which has changed.';
  const { createPatch } = await import('diff');
  const patch = createPatch(to.path, old, current, undefined, undefined, { timeout: DIFF_TIMEOUT_MS });
  return patch ? colouredDiff(patch.slice(patch.indexOf('\n@@') + 1), paint) : 'Too much has changed to compare.';
}

function fileText(dir: string, file: EvidenceFile, paint: Paint): string {
  const { blob, size = 0, problem } = file;
  if (!blob)
    return paint('yellow', problem ? oneLine(problem) : 'Missing: there was no such file when the task opened.');
  if (size === 0) return 'The file is empty.';
  const copy = evidenceFilePath(dir, blob);
  const length = Math.min(size, MOST_BYTES);
  // What matters in a log is at its end.
  const text = readPart(copy, isLog(file) ? size - length : 0, length).toString();
  const where = oneLine(`${sizeText(size)}, kept at ${copy}`);
  if (text.includes('\0') && !isLog(file) && !isPatch(file.path)) return `A binary file of ${where}`;
  const cut =
    length < size ? `${paint('yellow', `Only the ${isLog(file) ? 'end' : 'start'} is shown, of ${where}`)}\n` : '';
  if (isPatch(file.path)) return cut + colouredDiff(text, paint);
  if (!isLog(file)) return cut + unhidden(text);
  return cut + (hasColour(process.stdout) ? `${withColours(text).trimEnd()}\x1b[0m` : plain(text));
}

/** Work under review must not be able to hide a part of itself in a control sequence. */
function unhidden(text: string): string {
  return escapeControls(text.replaceAll('\r\n', '\n'));
}

function colouredDiff(diff: string, paint: Paint): string {
  return unhidden(diff).replace(/^(?:diff |@@|[+-]).*/gm, (line) => {
    if (line.startsWith('diff ')) return paint('bold', line);
    return paint(line.startsWith('@@') ? 'cyan' : line.startsWith('+') ? 'green' : 'red', line);
  });
}
