import { join } from 'node:path';
import { Failure } from '../../values/failure.ts';
import { isWithin, physicalPath } from '../paths.ts';

/** Confines a path to the artifact directory. The `path` that it returns is cleaned and relative. */
export async function confine(
  given: string,
  root: string | undefined,
): Promise<{ root: string; path: string; absolute: string }> {
  if (!root) throw new Failure('this run has no artifact directory; set artifacts.enabled to true');
  const slashed = given.trim().replaceAll('\\', '/');
  if (/^(\/|~(\/|$)|[A-Za-z]:)/.test(slashed)) throw new Failure(`artifact path must be relative: ${given}`);
  const segments = slashed.split('/');
  if (segments.includes('..')) throw new Failure(`artifact path must not contain ..: ${given}`);
  const path = join(...segments);
  const absolute = join(root, path);
  if (!isWithin(await physicalPath(root), await physicalPath(absolute))) {
    throw new Failure(`artifact path escapes artifact directory through a symlink: ${given}`);
  }
  return { root, path, absolute };
}
