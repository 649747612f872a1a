import type { Hunk, ReviewFile } from './change.ts';

const LOCK =
  /(^|\/)(npm-shrinkwrap\.json|go\.(work\.)?sum|Package\.resolved|[^/]+(\.lock(b|file)?|[.-]lock\.(json|ya?ml|hcl)))$/;
const GENERATED = [
  /(^|\/)(node_modules|vendor|dist|generated|__generated__)\//,
  /\.(min\.(js|css)|(js|css)\.map|pb\.(go|cc|h)|(g|freezed)\.dart|(generated|gen)\.\w+|designer\.cs)$/i,
  /(_pb2(_grpc)?\.pyi?|_generated\.\w+)$/,
];
const TEST = [
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|e2e|testdata)\//i,
  /[._-](tests?|spec)\.\w+$|\.snap$/,
  /(^|\/)(test_[^/]+|conftest\.py|tests?\.\w+)$/,
  /[a-z0-9](Tests?|Spec|IT)\.(java|kt|scala|cs|swift|php|groovy)$/,
];
const GENERATED_MARK = /@generated\b|\bgenerated\b.*\bdo not edit\b/i;

const IMAGE_TYPES = new Map([
  ['png', 'image/png'],
  ['jpg', 'image/jpeg'],
  ['jpeg', 'image/jpeg'],
  ['gif', 'image/gif'],
  ['webp', 'image/webp'],
  ['avif', 'image/avif'],
  ['svg', 'image/svg+xml'],
]);

function extensionOf(path: string): string {
  return path.slice(path.lastIndexOf('.') + 1).toLowerCase();
}

export function imageTypeOf(path: string): string | undefined {
  return IMAGE_TYPES.get(extensionOf(path));
}

export function isPatch(path: string): boolean {
  return ['diff', 'patch'].includes(extensionOf(path));
}

/** In a checkout, a log or an SVG is source like any other file. */
export function formatOf(path: string, origin: ReviewFile['origin'], isBinary: boolean): ReviewFile['format'] {
  if (imageTypeOf(path) && (origin === 'artifact' || (origin === 'tree' && isBinary))) return 'image';
  if (origin === 'artifact' && ['log', 'out', 'err'].includes(extensionOf(path))) return 'log';
  if (isBinary) return 'binary';
  return origin !== 'patch' && ['md', 'markdown'].includes(extensionOf(path)) ? 'markdown' : 'text';
}

/** A test comes first, so that neither its place nor a mark in it can fold it out of sight. */
export function roleOf(file: Pick<ReviewFile, 'path' | 'previousPath' | 'change' | 'hunks'>): ReviewFile['role'] {
  const { path, previousPath = path } = file;
  if (TEST.some((pattern) => pattern.test(path) || pattern.test(previousPath))) return 'test';
  if (LOCK.test(path)) return 'lock';
  const isGenerated = GENERATED.some((pattern) => pattern.test(path) && pattern.test(previousPath));
  return isGenerated || hasGeneratedMark(file.hunks?.[0], file.change === 'added') ? 'generated' : undefined;
}

/** A mark that this very change puts in an existing file does not count. */
function hasGeneratedMark(first: Hunk | undefined, isNew: boolean): boolean {
  if (first?.newStart !== 1) return false;
  return first.lines.slice(0, 5).some((line) => (isNew || line[0] === ' ') && GENERATED_MARK.test(line.slice(0, 300)));
}
