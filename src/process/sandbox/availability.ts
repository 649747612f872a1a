import { spawnSync } from 'node:child_process';
import { accessSync, constants, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { unlessMissing } from '../files.ts';

export const SEATBELT = '/usr/bin/sandbox-exec';

/** Root keeps no capability, or it could undo the mounts. */
export const ISOLATION = ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'];

/**
 * A Perl program that cuts its arguments off from the outside's abstract Unix sockets, which no mount can hide. It makes
 * a Landlock ruleset (444) with only that scope, and applies it (446). Linux has had this since 6.12.
 */
const SCOPE_SOCKETS =
  '$r = pack "Q3", 0, 0, 1; $r = syscall 444, $r, 24, 0; $r >= 0 && syscall(446, $r, 0) == 0 or exit 1; exec @ARGV';

const TURN_OFF = 'To run without one, write `sandbox: false`, or give `reprise do` the flag --no-sandbox';

/** The first executable of this name. A relative directory of the path starts at `cwd`. */
export function findProgram(name: string, path = process.env.PATH ?? '', cwd = '/'): string | undefined {
  const candidates = name.includes('/') ? [resolve(cwd, name)] : path.split(':').map((dir) => resolve(cwd, dir, name));
  return candidates.find((file) => {
    try {
      if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
      accessSync(file, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

const successes = new Set<string>();

/** Why bubblewrap cannot run `true` with these arguments. A success is remembered, and a failure may have been mended. */
function tryBubblewrap(mounts: readonly string[] = [], prefix: readonly string[] = []): string | undefined {
  const root = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];
  const args = [...ISOLATION, ...root, ...mounts, '--', ...prefix, '/bin/sh', '-c', ':'];
  if (successes.has(args.join('\0'))) return undefined;
  const { status, stderr, error } = spawnSync(findProgram('bwrap') ?? 'bwrap', args, { encoding: 'utf8', env: {} });
  if (status !== 0) return error?.message ?? stderr.trim();
  successes.add(args.join('\0'));
  return undefined;
}

const features = new Map<string, boolean>();

/** Whether a bubblewrap that works can do this too. A lack is remembered, or each launch on an older Linux would try again. */
export function supports(mounts: readonly string[], prefix: readonly string[] = []): boolean {
  const key = [...mounts, ...prefix].join('\0');
  const isSupported = features.get(key) ?? tryBubblewrap(mounts, prefix) === undefined;
  features.set(key, isSupported);
  return isSupported;
}

/** The words to put before a command that shares this machine's network, if the kernel can make that safe. */
export function socketScope(): string[] | undefined {
  const perl = findProgram('perl');
  // `-t` makes it ignore the variables that would load other code first, and `-X` silences it.
  const words = perl ? [perl, '-tX', '-e', SCOPE_SOCKETS] : undefined;
  return words && supports([], words) ? words : undefined;
}

/** Overlays need bubblewrap 0.10 and Linux 5.11, and fail on some filesystems. */
export function canOverlay(dirs: readonly string[]): boolean {
  return supports(dirs.flatMap((dir) => ['--overlay-src', dir, '--tmp-overlay', dir]));
}

/** Why no sandbox can start on this machine, and how to mend that. Nothing if one can. */
export function sandboxProblem({ limitsNetwork = false, remedy = TURN_OFF } = {}): string | undefined {
  const problem = process.platform === 'darwin' ? seatbeltProblem() : bubblewrapProblem(limitsNetwork);
  return problem && `the sandbox cannot start: ${problem}${remedy && `. ${remedy}`}`;
}

function seatbeltProblem(): string | undefined {
  const { status, stderr, error } = spawnSync(SEATBELT, ['-p', '(version 1)(allow default)', '/usr/bin/true']);
  if (status === 0) return undefined;
  return `sandbox-exec said "${error?.message ?? String(stderr).trim()}". It cannot run inside another sandbox`;
}

function bubblewrapProblem(limitsNetwork: boolean): string | undefined {
  if (process.platform !== 'linux') return 'there is one for Linux and macOS only';
  const install = (name: string): string =>
    `${name} is not installed. Install it with \`sudo apt install ${name}\`, or \`sudo dnf install ${name}\``;
  const bwrap = findProgram('bwrap');
  if (!bwrap) return install('bubblewrap');
  const failure = tryBubblewrap(limitsNetwork ? ['--unshare-net'] : []);
  if (failure !== undefined) return `bubblewrap said "${failure}". ${namespaceRemedy(bwrap)}`;
  return !findProgram('socat') && (limitsNetwork || !socketScope()) ? install('socat') : undefined;
}

function namespaceRemedy(bwrap: string): string {
  const setting = (name: string): string | undefined =>
    unlessMissing(() => readFileSync(`/proc/sys/${name.replaceAll('.', '/')}`, 'utf8').trim());
  const profile = `abi <abi/4.0>, profile bwrap ${bwrap} flags=(unconfined) { userns, }`;
  const appArmor =
    `allow it with \`echo '${profile}' | sudo tee /etc/apparmor.d/bwrap && ` +
    'sudo apparmor_parser -r /etc/apparmor.d/bwrap`';
  if (setting('kernel.apparmor_restrict_unprivileged_userns') === '1') {
    return `AppArmor denies it user namespaces, as on Ubuntu 24.04 and later; ${appArmor}`;
  }
  const off = ['kernel.unprivileged_userns_clone', 'user.max_user_namespaces'].find((name) => setting(name) === '0');
  if (off) {
    const value = off === 'user.max_user_namespaces' ? 15_000 : 1;
    return `User namespaces are off; allow them with \`sudo sysctl ${off}=${value}\``;
  }
  return (
    'It needs user namespaces. A container must be started with `--security-opt seccomp=unconfined ' +
    `--security-opt apparmor=unconfined --security-opt systempaths=unconfined\`. On Ubuntu 24.04 and later, ${appArmor}`
  );
}
