import { Failure } from '../values/failure.ts';
import type { Variables } from '../values/scope.ts';

/** Where a repository's forge is. */
export interface ForgeAddress {
  readonly kind: 'github' | 'gitea';
  /** The forge's home page and the root of its API, without a slash at the end. */
  readonly site: string;
  readonly api: string;
  readonly owner: string;
  readonly name: string;
  /** From the variables. A token is only ever taken for the host that it is meant for. */
  readonly token?: string;
}

/** Reads a git remote's URL. Any host that is not known to be GitHub is taken for a Gitea or Forgejo. */
export function addressOf(remoteUrl: string, variables: Variables): ForgeAddress {
  const text = remoteUrl.includes('://') ? remoteUrl : remoteUrl.replace(/^([^/:]+):\/?/, 'ssh://$1/');
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const [, prefix, owner, name] = /^(.*)\/([^/]+)\/([^/]+?)(?:\.git)?\/?$/.exec(url?.pathname ?? '') ?? [];
  if (!url?.hostname || !owner || !name)
    throw new Failure(`${remoteUrl.replace(/\/\/[^/]*@/, '//')} is not a repository on GitHub, Gitea or Forgejo`);
  const isWeb = /^https?:$/.test(url.protocol);
  const host = isWeb ? url.host : url.hostname;
  const origin = isWeb ? url.origin : `https://${host}`;
  const first = (...names: string[]): string | undefined => names.map((each) => variables.get(each)).find(Boolean);

  if (/^(www\.|ssh\.)?github\.com$/.test(host)) {
    const token = first('GH_TOKEN', 'GITHUB_TOKEN');
    return { kind: 'github', site: 'https://github.com', api: 'https://api.github.com', owner, name, token };
  }
  if (host === variables.get('GH_HOST')) {
    const token = first('GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN');
    return { kind: 'github', site: origin, api: `${origin}/api/v3`, owner, name, token };
  }
  for (const product of ['GITEA', 'FORGEJO']) {
    const site = variables.get(`${product}_URL`)?.replace(/\/+$/, '') ?? '';
    if (URL.canParse(site) && new URL(site)[isWeb ? 'host' : 'hostname'] === host)
      return { kind: 'gitea', site, api: `${site}/api/v1`, owner, name, token: first(`${product}_TOKEN`) };
  }
  return { kind: 'gitea', site: origin + prefix, api: `${origin + prefix}/api/v1`, owner, name };
}
