import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Failure } from '../values/failure.ts';
import type { Variables } from '../values/scope.ts';
import { remoteUrl, storedLogin } from '../workspace/git/remotes.ts';
import { withoutRepository } from '../workspace/git/run-git.ts';
import { addressOf, type ForgeAddress } from './address.ts';
import type { Forge } from './forge.ts';
import { Gitea } from './gitea.ts';
import { GitHub } from './github.ts';
import { Rest } from './rest.ts';

export interface ForgeAccess {
  /** A directory in the user's repository. If `remote` is a URL, any directory will do. */
  readonly cwd: string;
  /** A remote's name or URL. The default is the current branch's remote, else `origin`. */
  readonly remote?: string;
  /** The user's own environment, with their logins. */
  readonly variables: Variables;
  readonly signal?: AbortSignal;
}

/** The forge of a git remote, with the login that the user already has. Import this file on use: it loads undici. */
export async function openForge(access: ForgeAccess): Promise<Forge> {
  const { cwd, remote, variables, signal = new AbortController().signal } = access;
  const repo = { cwd, signal, env: { ...withoutRepository(variables), GIT_TERMINAL_PROMPT: '0' } };
  const url = await remoteUrl(repo, remote);
  const address = addressOf(url, variables);
  const { kind, site, api, owner, name } = address;
  const page = `${site}/${owner}/${name}`;
  const token = address.token ?? (kind === 'github' ? await tokenOfGh(site, variables, signal) : undefined);
  const login = token ? undefined : await storedLogin(repo, /^https?:/.test(url) ? url : page);
  if (!token && !login) throw new Failure(`there is no login for ${site}; ${howToLogIn(address)}`);
  const authorization = token ? `Bearer ${token.trim()}` : `Basic ${Buffer.from(login ?? '').toString('base64')}`;
  // The error for a header that cannot be sent would quote it.
  if (/[^ -~]/.test(authorization)) throw new Failure(`the token for ${site} holds a character that no token has`);
  return new (kind === 'github' ? GitHub : Gitea)(
    new Rest({ api, authorization, variables, signal }),
    page,
    owner,
    name,
  );
}

async function tokenOfGh(site: string, variables: Variables, signal: AbortSignal): Promise<string | undefined> {
  const options = { env: Object.fromEntries(variables), signal };
  const asked = promisify(execFile)('gh', ['auth', 'token', '--hostname', new URL(site).host], options);
  return (await asked.catch(() => undefined))?.stdout.trim();
}

function howToLogIn({ kind, site }: ForgeAddress): string {
  if (kind === 'gitea')
    return `for Gitea or Forgejo set GITEA_URL=${site} and GITEA_TOKEN, and for GitHub Enterprise set GH_HOST`;
  return `run \`gh auth login\`, or set ${site === 'https://github.com' ? 'GH_TOKEN' : 'GH_ENTERPRISE_TOKEN'}`;
}
