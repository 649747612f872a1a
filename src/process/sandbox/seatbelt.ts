import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { allowsHost, hostOfUrl, isLoopback } from '../../values/hosts.ts';
import { unlessMissing } from '../files.ts';
import { realPath } from '../real-paths.ts';
import { SEATBELT } from './availability.ts';
import { withoutTokens } from './home-paths.ts';
import { type Confined, type Confinement, redirectCaches } from './mechanism.ts';
import type { Rule } from './policy.ts';
import { effectiveRules, resolveRules } from './resolve-rules.ts';
import { seatbeltProfile } from './seatbelt-profile.ts';

/** Seatbelt mounts nothing, so variables lead the command to its temporary directory, its caches and its state. */
export async function confineWithSeatbelt(launch: Confinement): Promise<Confined> {
  const { policy, state, network, scratch, started } = launch;
  const temporary = join(scratch, 'tmp');
  mkdirSync(temporary);
  const caches = redirectCaches(policy.caches);
  const copies = state.flatMap(({ path, copy, borrowed, variable }): Rule[] => {
    if (!variable) return [{ path, access: 'read' }];
    for (const name of borrowed) {
      rmSync(join(copy, name), { recursive: true, force: true });
      symlinkSync(join(path, name), join(copy, name));
    }
    return [
      { path: copy, access: 'write' },
      ...borrowed.map((name): Rule => ({ path: join(path, name), access: 'read' })),
    ];
  });
  const keychains = state.length > 0 ? [join(policy.home, 'Library/Keychains')] : [];
  const own = [temporary, started, ...keychains].map((path): Rule => ({ path, access: 'write' }));
  const withTokens = policy.scrubbed
    .filter((path) => hasTokens(path))
    .map((path): Rule => ({ path, access: 'hidden' }));
  const rules = resolveRules([...withTokens, ...launch.rules, ...caches.rules, ...copies, ...own], policy.untrusted);

  const serverPort = serverPortIn(policy.dataDir);
  const gateway =
    network && (await launch.openGateway((host, port) => port !== serverPort && allowsHost(network, host, port)));
  const proxyPort = await gateway?.serveProxy();
  const localPorts = network?.flatMap(({ host, port }) => (isLoopback(host) && port) || []) ?? [];
  const profile = seatbeltProfile({
    rules: effectiveRules(rules),
    socketDirs: [temporary, ...policy.named].flatMap((path) => realPath(path) ?? []),
    ports: proxyPort === undefined ? undefined : [proxyPort, ...localPorts],
    serverPort,
  });
  const moved = state.flatMap(({ variable, copy }) => (variable ? [[variable, copy]] : []));
  return {
    prefix: { program: SEATBELT, args: ['-p', profile, '/bin/sh', '-c', 'echo >"$0" && exec "$@"', started] },
    env: {
      ...launch.env,
      ...caches.env,
      ...Object.fromEntries(moved),
      ...(proxyPort && gateway?.variables(proxyPort)),
      TMPDIR: temporary,
      CLAUDE_CODE_TMPDIR: temporary,
      // Claude Code looks its login up by its directory, which is now the copy. Empty stands for the usual one.
      CLAUDE_SECURESTORAGE_CONFIG_DIR: launch.env.CLAUDE_CONFIG_DIR ?? '',
    },
  };
}

function hasTokens(path: string): boolean {
  const text = unlessMissing(() => readFileSync(path, 'utf8')) ?? '';
  return withoutTokens(text) !== text;
}

/** macOS does not say which process made a connection, so the server cannot refuse it. The profile does instead. */
function serverPortIn(dataDir: string): number | undefined {
  const note = unlessMissing(() => readFileSync(join(dataDir, 'server-address'), 'utf8'));
  return hostOfUrl(note?.split('\n')[1] ?? '')?.port;
}
