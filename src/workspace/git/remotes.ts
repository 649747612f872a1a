import { Failure } from '../../values/failure.ts';
import { askGit, type GitRepo, tryGit } from './commands.ts';

/** The URL of a remote, or of the default one. It may hold a password. */
export async function remoteUrl(repo: GitRepo, remote?: string): Promise<string> {
  const url = await askGit(repo, ['ls-remote', '--get-url', ...(remote ? ['--', remote] : [])]);
  if (!url) throw new Failure(`${repo.cwd} is not in a git repository that has a remote`);
  return url;
}

/** The `user:password` with which git would reach the URL. Nobody is asked for one. */
export async function storedLogin(repo: GitRepo, url: string): Promise<string | undefined> {
  const env = { ...repo.env, GIT_ASKPASS: '', SSH_ASKPASS: '', GCM_INTERACTIVE: 'never' };
  const { stdout } = await tryGit({ ...repo, env, encoding: 'utf8' }, ['credential', 'fill'], `url=${url}\n\n`);
  const [user, password] = ['username', 'password'].map((key) => new RegExp(`^${key}=(.*)$`, 'm').exec(stdout)?.[1]);
  return password ? `${user}:${password}` : undefined;
}
