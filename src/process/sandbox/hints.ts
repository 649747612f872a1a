import { dirname } from 'node:path';
import { isWithin } from '../real-paths.ts';
import type { Policy } from './policy.ts';

const OUTSIDE = 'or run it outside with `sandbox: false`';
const ERROR =
  /no such file|not found|not exist|cannot|can't|could not|couldn't|unable|denied|not permitted|ENOENT|EACCES|failed/i;

/** What the sandbox may have to do with a failure, going by the end of the command's output. */
export function hintFor(output: string, policy: Policy, isHidden: (path: string) => boolean): string | undefined {
  const lines = output.split('\n');
  const pathsIn = (pattern: RegExp): string[] =>
    lines
      .filter((line) => pattern.test(line))
      .flatMap((line) => line.match(/(?<![\w.])~?\/[\w.@+-][\w./@+-]*/g) ?? [])
      .map((path) => path.replace(/^~/, policy.home).replace(/\.$/, ''));
  const short = (path: string): string =>
    JSON.stringify(isWithin(path, policy.home) ? `~${path.slice(policy.home.length)}` : path);

  const readOnly = /read-only file system|EROFS|operation not permitted/i;
  if (readOnly.test(output)) {
    const path = pathsIn(readOnly).at(-1);
    // A program that writes one file there usually goes on to write others.
    const dir = path && (isWithin(policy.home, dirname(path)) ? path : dirname(path));
    const list = dir ? short(dir) : 'PATH';
    return `${path ?? 'most of the disk'} is read-only in the sandbox. Allow it with \`sandbox: {write: [${list}]}\`, ${OUTSIDE}`;
  }
  const hidden = pathsIn(ERROR).find(isHidden);
  if (hidden)
    return `${hidden} is hidden in the sandbox. Show it with \`sandbox: {read: [${short(hidden)}]}\`, ${OUTSIDE}`;
  if (/docker daemon|podman\.sock|authentication agent|\(publickey\)|session bus/i.test(output)) {
    return 'the sandbox hides your keys, and the sockets of Docker, SSH and the desktop. Run it outside with `sandbox: false`';
  }
  if (
    policy.network &&
    /ECONNREFUSED|ENETUNREACH|EAI_AGAIN|refused|unreachable|resolve host|name resolution|couldn't connect/i.test(output)
  ) {
    return (
      'the sandbox reaches other hosts only through $HTTPS_PROXY, and only the ports of this machine that it is given, ' +
      `as in \`sandbox: {network: ["localhost:5432"]}\`. Add what it needs, ${OUTSIDE}`
    );
  }
  return undefined;
}
