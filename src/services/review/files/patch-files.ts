import { createHash } from 'node:crypto';
import type { StructuredPatch } from 'diff';
import { countLines } from '../../../workspace/diff/hunks.ts';
import { asPatchText } from '../../../workspace/diff/invisible-characters.ts';
import type { ReviewFile, Span } from '../change.ts';
import type { Subject } from '../read-reviews.ts';
import { artifactAt, artifactText } from './artifact-files.ts';
import { formatOf, roleOf } from './file-kinds.ts';

/** The files that a listed patch changes; none if it cannot be read as a patch. */
export async function patchAt(subject: Subject, source: string, round: number): Promise<ReviewFile[]> {
  const text = (await artifactText(subject, artifactAt(subject, source, round))) ?? '';
  const { parsePatch } = await import('diff');
  let sections: StructuredPatch[];
  try {
    // The parser knows a binary file only by the line that git writes without `--binary`.
    sections = parsePatch(
      asPatchText(text.replace(/^\uFEFF/, '')).replace(/^GIT binary patch$/gm, 'Binary files differ'),
    );
  } catch {
    return [];
  }
  const files = sections
    .filter((section) => section.isGit || section.hunks.length > 0)
    .map((each) => fileOf(source, each));
  // A series of commits may change a file twice, and then a line number names no one line.
  return new Set(files.map(({ path }) => path)).size === files.length ? files : [];
}

/** A patch is shown whole, never as a diff of two patches. The files that it changes as it did before are marked so. */
export async function patchFiles(subject: Subject, span: Span, source: string): Promise<ReviewFile[]> {
  const before = new Map((await patchAt(subject, source, span.from)).map(({ path, hash }) => [path, hash]));
  return (await patchAt(subject, source, span.to)).map((file) =>
    file.format !== 'binary' && before.get(file.path) === file.hash ? { ...file, change: 'unchanged' } : file,
  );
}

function fileOf(source: string, section: StructuredPatch): ReviewFile {
  const isPrefixed =
    /^(a\/|\/dev\/null$)/.test(section.oldFileName ?? '') && /^(b\/|\/dev\/null$)/.test(section.newFileName ?? '');
  const [before, after] = [section.oldFileName, section.newFileName].map((name = source) =>
    name === '/dev/null' ? undefined : name.slice(isPrefixed ? 2 : 0),
  );
  const isAdded = section.isCreate || before === undefined;
  const isDeleted = section.isDelete || after === undefined;
  const hunks = section.hunks.map(({ oldStart, newStart, lines }) => ({
    oldStart,
    newStart,
    lines: lines.map((line) => line || ' '),
  }));
  const file = {
    path: after ?? before ?? source,
    previousPath: section.isRename ? before : undefined,
    change: isAdded ? 'added' : isDeleted ? 'deleted' : section.isRename ? 'renamed' : 'modified',
    hunks,
  } as const;
  const { oldMode, newMode } = section;
  return {
    ...file,
    ...countLines(hunks),
    origin: 'patch',
    source,
    cited: file.path,
    isEdited: (section.isRename && (hunks.length > 0 || section.isBinary)) || undefined,
    format: formatOf(file.path, 'patch', section.isBinary === true),
    hash: createHash('sha256').update(JSON.stringify(section)).digest('hex'),
    role: roleOf(file),
    remark: oldMode && newMode ? `Its mode changes from ${oldMode} to ${newMode}.` : undefined,
    comments: [],
  };
}
