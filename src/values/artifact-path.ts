import { Failure } from './failure.ts';

/** The plain form of a path inside the artifact directory. Throws a `Failure` for one that is not inside it. */
export function normaliseArtifactPath(path: string): string {
  const slashed = path.trim().replaceAll('\\', '/');
  if (slashed === '') throw new Failure('artifact path must not be empty');
  if (slashed.includes('\0')) throw new Failure('artifact path must not contain a NUL character');
  if (/^(?:\/|~$|~\/|[A-Za-z]:)/.test(slashed)) throw new Failure(`artifact path must be relative: "${path}"`);
  const segments = slashed.split('/').filter((segment) => segment !== '' && segment !== '.');
  if (segments.includes('..')) {
    throw new Failure(`artifact path must not contain parent directory segments: "${path}"`);
  }
  if (segments.length === 0) throw new Failure(`artifact path must name a file: "${path}"`);
  return segments.join('/');
}
