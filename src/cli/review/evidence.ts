import { readRange } from '../../process/files.ts';
import { type Commit, type EvidenceFile, type EvidenceTree, isComplete, sinceRound } from '../../run/evidence.ts';
import type { Round } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import type { PlacedFinding } from '../../run/views/checks-view.ts';
import { basedOn } from '../../run/views/round-history.ts';
import { WORKSPACE } from '../../run/workspace.ts';
import { verifiedCopy } from '../../services/review/files/artifact-files.ts';
import { formatOf, isPatch } from '../../services/review/files/file-kinds.ts';
import { messageOf } from '../../values/failure.ts';
import { exactText, readsAsText } from '../../workspace/diff/file-text.ts';
import { asPatchText, INVISIBLE_CHARACTER } from '../../workspace/diff/invisible-characters.ts';
import { RecordedTrees } from '../../workspace/diff/recorded-trees.ts';
import { hasColour, type Paint } from '../print/colour.ts';
import { escapeControls, oneLine, plain, withColours } from '../print/safe-text.ts';
import { sizeText } from '../print/words.ts';
import { withFindings } from './findings.ts';

const MAX_BYTES = 4 * 2 ** 20;
const DIFF_TIMEOUT_MS = 2000;

/** What was recorded when the last round opened: first what is new since the round before, then all of it. */
export async function evidenceSections(
  state: RunState,
  rounds: readonly Round[],
  paint: Paint,
  findings: readonly PlacedFinding[] = [],
): Promise<string[]> {
  const dir = state.origin.places.evidenceDir;
  const evidence = rounds.at(-1)?.evidence ?? { trees: [], files: [] };
  const { trees, files } = evidence;
  const before = rounds[basedOn({ rounds }, rounds.length) - 1];
  const sections: string[] = [];
  const add = async (title: string, read: () => Promise<string>): Promise<void> => {
    const body = await read().catch((error) => paint('yellow', `! It cannot be shown: ${oneLine(messageOf(error))}`));
    sections.push(`${paint('bold', `== ${oneLine(title)}`)}\n${body.trimEnd()}`);
  };
  const treeChange = async (at: EvidenceTree, from: string | undefined, to = at.tree): Promise<string> => {
    const patch = await (await (await RecordedTrees.open(dir, at)).verified(state)).patch(from, to);
    const none = isComplete(evidence) ? 'No files changed.' : 'Nothing differs in the part that could be recorded.';
    return (
      withFindings(patch, colouredDiff(patch, paint), to === at.tree ? findings : [], paint) || paint('yellow', none)
    );
  };

  for (const at of trees) {
    const earlier = before?.evidence.trees.find(({ checkout }) => checkout === at.checkout);
    if (earlier)
      await add(`Changed since round ${before?.number}${inCheckout(at)}`, () =>
        treeChange(at, sinceRound(at, earlier)),
      );
  }
  for (const file of files) {
    const earlier = before?.evidence.files.find(({ path }) => path === file.path);
    if (earlier && earlier.blob !== file.blob && isProse(earlier) && isProse(file)) {
      await add(`Changed since round ${before?.number}: ${file.path}`, () => fileChange(dir, earlier, file, paint));
    }
  }
  const wholeChanges = new Set<string>();
  // Only what differs from an approved change needs reading again.
  for (const at of trees.filter(({ checkout }) => checkout !== WORKSPACE || !rounds.at(-2)?.outdated?.cause)) {
    const { checkout, commits, committed, start } = at;
    if (commits) await add(`Commits: ${checkout}`, async () => commits.first.map(commitLine).join('\n'));
    await add(`The whole change${inCheckout(at)}`, async () => {
      const change = await treeChange(at, start ?? at.base);
      wholeChanges.add(change);
      return change;
    });
    if (committed)
      await add(`Already there before the first agent: ${checkout}`, () => treeChange(at, committed, start));
  }
  for (const file of files) {
    const isSame =
      file.blob && before?.evidence.files.some(({ path, blob }) => path === file.path && blob === file.blob);
    await add(`${file.path}${isSame ? ` (as in round ${before?.number})` : ''}`, async () => {
      const text = await fileText(dir, file, paint);
      return wholeChanges.has(text) ? 'The same as the whole change, above.' : text;
    });
  }
  return sections;
}

/** The briefing says what the workspace is. */
function inCheckout({ checkout }: EvidenceTree): string {
  return checkout === WORKSPACE ? '' : `: ${checkout}`;
}

function commitLine({ hash, subject, author }: Commit): string {
  return withVisibleControls(`${hash.slice(0, 8)} ${subject} (${author})`);
}

function isLog({ path }: EvidenceFile): boolean {
  return formatOf(path, 'artifact', false) === 'log';
}

/** A diff of two logs, or of two diffs, helps nobody. */
function isProse(file: EvidenceFile): boolean {
  return file.blob !== undefined && (file.size ?? 0) <= MAX_BYTES && !isLog(file) && !isPatch(file.path);
}

async function fileChange(dir: string, from: EvidenceFile, to: EvidenceFile, paint: Paint): Promise<string> {
  const [old = '', current = ''] = await Promise.all(
    [from, to].map(async ({ path, blob = '', size = 0 }) =>
      exactText(readRange((await verifiedCopy(dir, path, blob)).path, 0, size)),
    ),
  );
  if (!readsAsText(old) || !readsAsText(current)) return 'A binary file, which has changed.';
  const { createPatch } = await import('diff');
  const patch = createPatch(to.path, old, current, undefined, undefined, { timeout: DIFF_TIMEOUT_MS });
  return patch ? colouredDiff(patch.slice(patch.indexOf('\n@@') + 1), paint) : 'Too much has changed to compare.';
}

async function fileText(dir: string, file: EvidenceFile, paint: Paint): Promise<string> {
  const { blob, size = 0, problem } = file;
  if (!blob)
    return paint('yellow', problem ? oneLine(problem) : 'Missing: there was no such file when the task opened.');
  const copy = (await verifiedCopy(dir, file.path, blob)).path;
  if (size === 0) return 'The file is empty.';
  const length = Math.min(size, MAX_BYTES);
  // What matters in a log is at its end.
  const text = exactText(isLog(file) ? readRange(copy, size - length, size) : readRange(copy, 0, length));
  const where = oneLine(`${sizeText(size)}, kept at ${copy}`);
  if (!readsAsText(text) && !isLog(file) && !isPatch(file.path)) return `A binary file of ${where}`;
  const cut =
    length < size ? `${paint('yellow', `Only the ${isLog(file) ? 'end' : 'start'} is shown, of ${where}`)}\n` : '';
  if (isPatch(file.path)) return cut + colouredDiff(asPatchText(text), paint);
  if (!isLog(file)) return cut + withVisibleControls(text);
  return cut + (hasColour(process.stdout) ? `${withColours(text).trimEnd()}\x1b[0m` : plain(text));
}

/** Work under review must not be able to hide a part of itself in a control sequence. */
function withVisibleControls(text: string): string {
  return escapeControls(text.replaceAll('\r\n', '\n'));
}

function colouredDiff(diff: string, paint: Paint): string {
  const spell = (character: string): string => `\\u${character.codePointAt(0)?.toString(16).padStart(4, '0')}`;
  // As in git's own diffs, a CR shows on the lines that changed.
  const shown = diff.replace(/^( .*)\r$/gm, '$1').replace(INVISIBLE_CHARACTER, spell);
  return shown.replace(/^(?:diff |@@|[+-]).*/gm, (line) => {
    if (line.startsWith('diff ')) return paint('bold', line);
    return paint(line.startsWith('@@') ? 'cyan' : line.startsWith('+') ? 'green' : 'red', line);
  });
}
