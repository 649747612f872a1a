import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type HostPattern, hostOfUrl } from '../../values/hosts.ts';
import { makeDirs } from '../make-dirs.ts';
import type { AgentState } from './policy.ts';
import { shareLogin } from './shared-login.ts';

/** The files at the top of a CLI's directory that are its settings, and not its history. */
const SETTINGS_FILE = /\.(json|jsonc|toml|ya?ml|md|env|sh)$/;
const SETTINGS_BYTES = 16 * 1024 * 1024;
/** The directories in it that hold what the user has installed or written for it. */
const SETTINGS_DIR =
  /^(agents?|commands?|plugins?|skills|hooks|rules|prompts|extensions|output-styles|settings|scripts|bin|local|packages)$/;
const SERVICE_URL = /base_?url"?\s*[=:]\s*["']([^"']+)/gi;

export interface OpenState {
  /** The names of the user's own directories that the CLI should see in its copy, read-only. */
  readonly borrowed: readonly string[];
  /** The model services that the user's settings name. */
  readonly services: readonly HostPattern[];
  close(): void;
}

/**
 * Brings the run's copy of a CLI's state up to date with the user's settings and login. Its conversations stay, so that
 * one can be resumed. A command may have put a link at any name in the copy, so no write here follows one.
 */
export function openState({ path, copy, credentials, beside }: AgentState): OpenState {
  for (const dir of [path, copy]) makeDirs(dir, 0o700);
  const names = readdirSync(path).filter((name) => !credentials.includes(name));
  const statOf = (name: string): ReturnType<typeof statSync> => statSync(join(path, name), { throwIfNoEntry: false });
  const services: HostPattern[] = [];
  for (const name of names.filter((each) => SETTINGS_FILE.test(each))) {
    const stat = statOf(name);
    if (!stat?.isFile() || stat.size > SETTINGS_BYTES) continue;
    const text = readFileSync(join(path, name), 'utf8');
    services.push(...Array.from(text.matchAll(SERVICE_URL), ([, url = '']) => hostOfUrl(url) ?? []).flat());
    replaceFile(join(copy, name), text, Number(stat.mode));
  }
  // The CLI keeps facts of its conversations in this one, so it is copied only once.
  if (beside && existsSync(beside) && !existsSync(join(copy, basename(beside)))) {
    replaceFile(join(copy, basename(beside)), readFileSync(beside, 'utf8'), 0o600);
  }
  const borrowed = names.filter((name) => SETTINGS_DIR.test(name) && statOf(name)?.isDirectory());
  for (const place of borrowed.map((name) => join(copy, name))) {
    if (!lstatSync(place, { throwIfNoEntry: false })?.isDirectory()) rmSync(place, { force: true });
  }
  const logins = credentials.map((name) => shareLogin(join(path, name), join(copy, name)));
  return {
    borrowed,
    services,
    close(): void {
      for (const stop of logins) stop();
    },
  };
}

function replaceFile(path: string, text: string, mode: number): void {
  rmSync(path, { recursive: true, force: true });
  writeFileSync(path, text, { flag: 'wx', mode });
}
