import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin, realPath } from '../real-paths.ts';
import { canOverlay, findProgram, ISOLATION } from './availability.ts';
import { withoutTokens } from './home-paths.ts';
import { linuxNetwork } from './linux-network.ts';
import { type Confined, type Confinement, redirectCaches } from './mechanism.ts';
import { mountArguments } from './mounts.ts';
import type { Rule } from './policy.ts';
import { resolveRules, socketRules } from './resolve-rules.ts';

const STARTED = '/run/reprise/started';

/**
 * The script of the sandbox's first process. When that exits the kernel kills all the others, and until then it ignores
 * signals, so a command that is stopped has its time to clean up. A shell would act on SIGINT by itself.
 */
function initScript(setUp: readonly string[]): string {
  return ['trap : INT', ...setUp, `echo >${STARTED}`, '"$@"', 'exit'].join('\n');
}

export async function confineWithBubblewrap(launch: Confinement): Promise<Confined> {
  const { policy, state, scratch } = launch;
  const network = await linuxNetwork(launch);
  const caches = cacheRules(launch);
  const copies = state.flatMap(({ path, copy, borrowed }): Rule[] => [
    { path, access: 'write', from: copy },
    ...borrowed.map((name): Rule => ({ path: join(path, name), access: 'read' })),
  ]);
  const rules = resolveRules(
    [...caches.rules, ...scrubbedRules(launch), ...launch.rules, ...copies, ...socketRules(policy)],
    policy.untrusted,
  );
  const empty = join(scratch, 'empty');
  writeFileSync(empty, '');
  const mounts = mountArguments(rules, policy.home, empty);

  // These would load code into the programs that set the sandbox up, so only the command gets them.
  const loadsCode = ([name]: [string, string]): boolean => /^(LD_|GCONV_PATH$)/.test(name);
  const others = Object.entries(launch.env).filter((entry) => !loadsCode(entry));
  const assignments = Object.entries(launch.env).flatMap((entry) => (loadsCode(entry) ? entry.join('=') : []));
  const args = [
    ...[...ISOLATION, '--as-pid-1', '--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...[...mounts.binds, '--bind', launch.started, STARTED, ...network.args, ...mounts.seals],
    ...['--chdir', launch.cwd, '--', ...network.prefix, '/bin/sh', '-c', initScript(network.setUp), 'sandbox'],
    ...(assignments.length > 0 ? ['/usr/bin/env', ...assignments] : []),
  ];
  const moved = state.flatMap(({ variable, path }) => (variable ? [[variable, path]] : []));
  return {
    prefix: { program: findProgram('bwrap') ?? 'bwrap', args },
    env: { ...Object.fromEntries([...others, ...moved]), ...caches.env, ...network.env, TMPDIR: '/tmp' },
  };
}

function cacheRules({ policy }: Confinement): { env: Record<string, string>; rules: Rule[] } {
  const existing = policy.caches.map(({ path }) => path).filter((path) => realPath(path));
  const outermost = existing.filter((path) => !existing.some((dir) => dir !== path && isWithin(path, dir)));
  const overlaid =
    outermost.length > 0 && canOverlay(outermost.flatMap((path) => realPath(path) ?? [])) ? outermost : [];
  const rest = redirectCaches(policy.caches.filter(({ path }) => !overlaid.some((dir) => isWithin(path, dir))));
  return { env: rest.env, rules: [...overlaid.map((path): Rule => ({ path, access: 'overlay' })), ...rest.rules] };
}

function scrubbedRules({ policy, scratch }: Confinement): Rule[] {
  return policy.scrubbed.flatMap((path, index) => {
    const text = realPath(path) && !policy.named.includes(path) ? readFileSync(path, 'utf8') : '';
    if (withoutTokens(text) === text) return [];
    const from = join(scratch, `settings-${index}`);
    writeFileSync(from, withoutTokens(text));
    return { path, access: 'read', from };
  });
}
