import { extensionOf, imageTypeOf } from '../../../values/image-type.ts';
import type { Hunk } from '../../../workspace/diff/hunks.ts';
import type { ReviewFile } from '../change.ts';

/** By whole name, since any code can be put in a file that merely ends in `.lock`. */
const LOCK_FILES = new Set(
  `.terraform.lock.hcl Berksfile.lock Cargo.lock Chart.lock Gemfile.lock Gopkg.lock MODULE.bazel.lock Package.resolved
  Pipfile.lock Podfile.lock bun.lock bun.lockb composer.lock conan.lock conda-lock.yml deno.lock devbox.lock flake.lock
  go.sum go.work.sum gradle.lockfile mix.lock npm-shrinkwrap.json package-lock.json packages.lock.json paket.lock
  pdm.lock pixi.lock pnpm-lock.yaml poetry.lock pubspec.lock rebar.lock renv.lock shard.lock stack.yaml.lock uv.lock
  yarn.lock`.split(/\s+/),
);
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

/** Tests are checked first, so that neither a directory name nor a "generated" mark can fold one out of sight. */
export function roleOf(file: Pick<ReviewFile, 'path' | 'previousPath' | 'change' | 'hunks'>): ReviewFile['role'] {
  const { path, previousPath = path } = file;
  if (TEST.some((pattern) => pattern.test(path) || pattern.test(previousPath))) return 'test';
  if ([path, previousPath].every((each) => LOCK_FILES.has(each.slice(each.lastIndexOf('/') + 1)))) return 'lock';
  const isGenerated = GENERATED.some((pattern) => pattern.test(path) && pattern.test(previousPath));
  return isGenerated || hasGeneratedMark(file.hunks?.[0], file.change === 'added') ? 'generated' : undefined;
}

/** A mark that this very change puts in an existing file does not count. */
function hasGeneratedMark(first: Hunk | undefined, isNew: boolean): boolean {
  if (first?.newStart !== 1) return false;
  return first.lines.slice(0, 5).some((line) => (isNew || line[0] === ' ') && GENERATED_MARK.test(line.slice(0, 300)));
}
