import { messageOf } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import type { ProjectFiles, ToolchainCommands } from './project-files.ts';

const LOCK_FILES = new Map([
  ['package-lock.json', 'npm'],
  ['npm-shrinkwrap.json', 'npm'],
  ['pnpm-lock.yaml', 'pnpm'],
  ['yarn.lock', 'yarn'],
  ['bun.lock', 'bun'],
  ['bun.lockb', 'bun'],
]);

export function nodeCommands({ names, texts }: ProjectFiles): ToolchainCommands {
  const text = texts.get('package.json');
  if (text === undefined) return {};
  let parsed: Json;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    return unclear(`package.json is not JSON (${messageOf(error)})`);
  }
  const manifest = isObject(parsed) ? parsed : {};
  const [, named, major] = /^(npm|pnpm|yarn|bun)@(\d+)/.exec(String(manifest.packageManager)) ?? [];
  const locks = [...LOCK_FILES].filter(([file, tool]) => names.includes(file) && tool === (named ?? tool));
  if (new Set(locks.map(([, tool]) => tool)).size > 1)
    return unclear(`there are lock files of several package managers (${locks.map(([file]) => file).join(', ')})`);

  const [lock, manager = named ?? 'npm'] = locks[0] ?? [];
  const isModernYarn = manager === 'yarn' && (major ? major !== '1' : names.includes('.yarnrc.yml'));
  const frozen =
    manager === 'npm' ? 'npm ci' : `${manager} install --${isModernYarn ? 'immutable' : 'frozen-lockfile'}`;
  const unlocked = hasDependencies(manifest) ? { command: `${manager} install`, source: 'package.json' } : undefined;
  return { setup: lock ? { command: frozen, source: lock } : unlocked, test: testCommand(manifest, manager) };
}

function unclear(reason: string): ToolchainCommands {
  return { setup: { unclear: reason }, test: { unclear: reason } };
}

function hasDependencies(manifest: JsonObject): boolean {
  const keys = ['dependencies', 'devDependencies', 'optionalDependencies', 'workspaces'];
  return keys.some((key) => Object.keys(manifest[key] ?? {}).length > 0);
}

function testCommand({ scripts }: JsonObject, manager: string): ToolchainCommands['test'] {
  const script = isObject(scripts) ? scripts.test : undefined;
  // `npm init` writes a test script that only fails.
  if (typeof script !== 'string' || script.trim() === '' || script.includes('no test specified')) return undefined;
  if (/\s--watch(All)?(?![\w-]|[= ]false)/.test(script))
    return { unclear: `the test script of package.json watches for changes, and never ends (${script})` };
  // `bun test` is Bun's own runner, and not the script.
  const command = manager === 'bun' ? 'bun run test' : `${manager} test`;
  // These watch for changes unless CI is set.
  const watchesByDefault = /\b(react-scripts|craco|react-app-rewired) test/.test(script);
  return { command: watchesByDefault ? `CI=true ${command}` : command, source: 'package.json' };
}
