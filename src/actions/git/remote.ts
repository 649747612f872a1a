import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Failure } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import { resolvePath } from '../paths.ts';
import { takeCredentials } from '../request/url.ts';
import type { CheckoutInputs } from './actions.ts';
import type { GitSettings } from './git.ts';

/** How to reach a repository. Credentials are only ever in `env`: never in `address` or `options`. */
export interface Remote extends GitSettings {
  readonly address: string;
}

const CREDENTIAL_HELPER = `!f() { test "$1" != get || printf 'username=%s\\npassword=%s\\n' "$REPRISE_GIT_USERNAME" "$REPRISE_GIT_PASSWORD"; }; f`;

/** ssh also asks this program about unknown hosts, which must not be answered. */
const ASKPASS = `#!/bin/sh
case "$1" in "Enter passphrase for"*) printf '%s\\n' "$REPRISE_GIT_PASSPHRASE" ;; *) exit 1 ;; esac
`;

export async function withRemote<T>(
  inputs: CheckoutInputs,
  attempt: Attempt,
  use: (remote: Remote) => Promise<T>,
): Promise<T> {
  const address = inputs.repository.trim();
  if (/^https?:\/\//i.test(address)) return use(httpRemote(address, inputs));
  // As for Git, it is a local path unless a colon comes before any slash.
  if (!/^[^/]+:/.test(address)) return use({ address: resolvePath(address, attempt) });

  const remote = sshRemote(address, inputs, attempt);
  if (!inputs.ssh_passphrase) return use(remote);
  const program = attempt.privatePath('askpass');
  await mkdir(dirname(program), { recursive: true, mode: 0o700 });
  await writeFile(program, ASKPASS, { mode: 0o700 });
  const env = { SSH_ASKPASS: program, SSH_ASKPASS_REQUIRE: 'force', REPRISE_GIT_PASSPHRASE: inputs.ssh_passphrase };
  return use({ ...remote, env: { ...remote.env, ...env } }).finally(() => rm(program, { force: true }));
}

function httpRemote(address: string, inputs: CheckoutInputs): Remote {
  if (!URL.canParse(address)) throw new Failure('with.repository is not a valid URL');
  const url = new URL(address);
  const embedded = takeCredentials(url);
  const password = inputs.token || inputs.password || embedded?.password || '';
  const username = inputs.username || embedded?.username || (password && 'git');
  if (!username) return { address };
  if (/[\r\n\0]/.test(username + password)) throw new Failure('a Git user, password or token cannot hold a line break');
  // Scoped to the origin, so that neither a redirect nor a checkout's different `origin` is given them.
  const scope = `credential.${url.origin}`;
  const options = [
    // The user's own helpers are put aside, because they would save the password.
    ...(password ? ['-c', 'credential.helper='] : [`--config-env=${scope}.username=REPRISE_GIT_USERNAME`]),
    ...['-c', `${scope}.helper=${CREDENTIAL_HELPER}`],
  ];
  return { address: url.href, options, env: { REPRISE_GIT_USERNAME: username, REPRISE_GIT_PASSWORD: password } };
}

/** Also serves `git://` and `file://`, which read none of these variables. */
function sshRemote(given: string, { ssh_key_path: key, username }: CheckoutInputs, attempt: Attempt): Remote {
  const address = given.replace(/^([a-z+]+:\/\/[^/:@]*):[^/]*@/i, '$1@');
  if (!key && !username) return { address };
  const user = username || /^(?:[a-z+]+:\/\/)?([^/:]+)@/i.exec(address)?.[1] || 'git';
  const keyOptions = key ? ' -i "$REPRISE_GIT_KEY" -o IdentitiesOnly=yes -o PreferredAuthentications=publickey' : '';
  const env = {
    GIT_SSH_COMMAND: `ssh -l "$REPRISE_GIT_USERNAME"${keyOptions}`,
    REPRISE_GIT_USERNAME: user,
    ...(key && { REPRISE_GIT_KEY: resolvePath(key, attempt) }),
  };
  return { address, env };
}
