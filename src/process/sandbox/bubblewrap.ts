import { lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isWithin, realPath } from '../real-paths.ts';
import { canOverlay, findProgram, ISOLATION } from './availability.ts';
import { withoutTokens } from './home-paths.ts';
import { linuxNetwork } from './linux-network.ts';
import { type Confined, type Confinement, redirectCaches } from './mechanism.ts';
import { mountArguments } from './mounts.ts';
import type { Policy, Rule } from './policy.ts';
import { announceOnMachine } from './presence.ts';
import { socketRules } from './resolve-rules.ts';

const STARTED = '/run/reprise/started';
/** These variables would load code into the programs that set the sandbox up, so only the command gets them. */
const LOADS_CODE = /^(LD_|GCONV_PATH$)/;

/**
 * The script of the sandbox's first process. When that exits the kernel kills all the others, and until then it ignores
 * signals, so a command that is stopped has its time to clean up. A shell would act on SIGINT by itself.
 */
function initScript(setUp: readonly string[]): string {
  return ['trap : INT', ...setUp, `echo >${STARTED}`, '"$@"', 'exit'].join('\n');
}

export async function confineWithBubblewrap(launch: Confinement): Promise<Confined> {
  const { policy, state, scratch } = launch;
  launch.onClose(announceOnMachine());
  const network = await linuxNetwork(launch);
  const caches = cacheRules(launch);
  const copies = state.flatMap(({ path, copy, borrowed }): Rule[] => [
    { path, access: 'write', from: copy },
    ...borrowed.map((name): Rule => ({ path: join(path, name), access: 'read' })),
  ]);
  const rules = [...caches.rules, ...scrubbedRules(launch), ...launch.rules, ...copies, ...socketRules(policy)];
  const mounts = mountArguments({ policy, scratch, rules });

  const variables = Object.entries(launch.env);
  const others = variables.filter(([name]) => !LOADS_CODE.test(name));
  const assignments = variables.filter(([name]) => LOADS_CODE.test(name)).map((entry) => entry.join('='));
  const args = [
    ...[...ISOLATION, '--as-pid-1', '--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...[...mounts.binds, ...missingCaches(policy), '--bind', launch.started, STARTED, ...network.args, ...mounts.seals],
    ...['--chdir', launch.cwd, '--', ...network.prefix, '/bin/sh', '-c', initScript(network.setUp), 'sandbox'],
    ...(assignments.length > 0 ? ['/usr/bin/env', ...assignments] : []),
  ];
  const moved = state.flatMap(({ variable, path }) => (variable ? [[variable, path]] : []));
  return {
    prefix: { program: findProgram('bwrap') ?? 'bwrap', args },
    env: { ...Object.fromEntries([...others, ...moved]), ...caches.env, ...network.env, TMPDIR: '/tmp' },
  };
}

/** A cache gets an overlay where it can, and otherwise a directory of the run's own. */
function cacheRules({ policy }: Confinement): { env: Record<string, string>; rules: Rule[] } {
  const existing = policy.caches.map(({ path }) => path).filter((path) => realPath(path));
  const outermost = existing.filter((path) => !existing.some((dir) => dir !== path && isWithin(path, dir)));
  const overlaid =
    outermost.length > 0 && canOverlay(outermost.flatMap((path) => realPath(path) ?? [])) ? outermost : [];
  const rest = redirectCaches(policy.caches.filter(({ path }) => !overlaid.some((dir) => isWithin(path, dir))));
  return { env: rest.env, rules: [...overlaid.map((path): Rule => ({ path, access: 'overlay' })), ...rest.rules] };
}

/**
 * An empty stand-in for each cache that the user has yet to make, or a first download would fail. The sandbox's home is
 * its own, so one can be put there, but not in a directory of the user's below it.
 */
function missingCaches({ caches, home }: Policy): string[] {
  const realHome = realPath(home);
  if (!realHome || realHome === '/') return [];
  return caches.flatMap(({ path, variable }) => {
    if (variable || !isWithin(path, home)) return [];
    const names = relative(home, path).split('/');
    const isMissing = !lstatSync(join(home, names[0] ?? ''), { throwIfNoEntry: false });
    return isMissing ? ['--tmpfs', join(realHome, ...names)] : [];
  });
}

/** Puts a copy without its tokens in the place of each settings file that has any. */
function scrubbedRules({ policy, scratch }: Confinement): Rule[] {
  return policy.scrubbed.flatMap((path, index) => {
    const text = realPath(path) && !policy.named.includes(path) ? readFileSync(path, 'utf8') : '';
    if (withoutTokens(text) === text) return [];
    const from = join(scratch, `settings-${index}`);
    writeFileSync(from, withoutTokens(text));
    return { path, access: 'read', from };
  });
}
