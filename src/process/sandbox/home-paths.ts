import { isAbsolute } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

const XDG_DIRS = [
  ['.config', 'XDG_CONFIG_HOME'],
  ['.cache', 'XDG_CACHE_HOME'],
  ['.local/share', 'XDG_DATA_HOME'],
  ['.local/state', 'XDG_STATE_HOME'],
] as const;

/** Where a path of these tables is. It is relative to the home, or `$NAME` for what a variable names, if it is set. */
export function pathInHome(path: string, env: Environment): string[] {
  if (path.startsWith('$')) return (env[path.slice(1)] ?? '').split(':').filter((each) => isAbsolute(each));
  if (isAbsolute(path)) return [path];
  const moved = XDG_DIRS.find(([dir, variable]) => env[variable] && `${path}/`.startsWith(`${dir}/`));
  return [moved ? env[moved[1]] + path.slice(moved[0].length) : `${env.HOME}/${path}`];
}

const MAC = 'Library/Application Support';

export const CREDENTIAL_STORES: readonly string[] = [
  // Keys and password stores.
  ...['.ssh', '.gnupg', '.password-store', '.local/share/keyrings', '.local/share/kwalletd', '.pki', '.1password'],
  ...['.config/op', '.config/sops', '.config/Bitwarden CLI', '.vault-token', '$GNUPGHOME'],
  // Clouds and databases.
  ...['.aws', '.azure', '.config/gcloud', '.gsutil', '.boto', '.s3cfg', '.oci', '.kube', '.config/doctl', '.fly'],
  ...['.config/hcloud', '.config/rclone', '.terraform.d/credentials.tfrc.json', '.terraformrc', '.databrickscfg'],
  ...['.pulumi/credentials.json', '.wrangler', '.config/.wrangler', '.config/netlify', '.local/share/com.vercel.cli'],
  ...['.pgpass', '.my.cnf', '.mylogin.cnf', '$KUBECONFIG', '$CLOUDSDK_CONFIG', '$AZURE_CONFIG_DIR'],
  ...['$AWS_SHARED_CREDENTIALS_FILE', '$GOOGLE_APPLICATION_CREDENTIALS'],
  // Forges.
  ...['.netrc', '.git-credentials', '.config/git/credentials', '.git-credential-cache', '.cache/git/credential'],
  ...['.config/gh', '.config/hub', '.config/glab-cli', '.config/github-copilot', '$GH_CONFIG_DIR'],
  ...['.config/tea', '.tea', `${MAC}/tea`, '.local/share/forgejo-cli'],
  // Registries.
  ...['.docker', '.config/containers/auth.json', '.config/helm', '.pypirc', '.config/pypoetry/auth.toml'],
  ...['.cargo/credentials', '.cargo/credentials.toml', '.gem/credentials', '.local/share/gem/credentials'],
  ...['.m2/settings.xml', '.m2/settings-security.xml', '.nuget/NuGet', '.composer/auth.json', '.hex/hex.config'],
  ...['.config/composer/auth.json', '.cache/huggingface/token', '.cache/huggingface/stored_tokens', '$DOCKER_CONFIG'],
  // Browsers and mail.
  ...['.mozilla', '.config/mozilla', '.thunderbird', '.config/google-chrome', '.config/chromium', '.config/vivaldi'],
  ...['.config/BraveSoftware', '.config/microsoft-edge', '.config/opera', '.var/app', 'snap/firefox', 'snap/chromium'],
  ...['Google/Chrome', 'Chromium', 'Firefox', 'BraveSoftware', 'Microsoft Edge', 'Arc'].map((dir) => `${MAC}/${dir}`),
  ...['Library/Safari', 'Library/Cookies', 'Library/Mail', 'Library/Messages'],
  // What was typed at a prompt, and the desktop's key.
  ...['.bash_history', '.zsh_history', '.local/share/fish/fish_history', '.psql_history', '.Xauthority'],
  // Other homes of Reprise and Dagu.
  ...['.reprise', '.config/reprise', '.local/share/reprise', '.dagu', '.config/dagu', '.local/share/dagu'],
];

/** These also name the user's mirrors and identity, without which an install or a commit would fail. */
export const SETTINGS_WITH_TOKENS: readonly string[] = [
  ...['.npmrc', '.yarnrc', '.yarnrc.yml', '.bunfig.toml', '.config/pnpm/rc', '.config/pip/pip.conf', '.pip/pip.conf'],
  ...['.config/uv/uv.toml', '.condarc', '.bundle/config', '.gradle/gradle.properties', '.config/go/env'],
  ...['.gitconfig', '.config/git/config'],
];

/** One with no variable holds what a project needs installed, so it is better read-only than empty. */
export const CACHES: readonly { readonly path: string; readonly variable?: string }[] = [
  { path: '.cache', variable: 'XDG_CACHE_HOME' },
  { path: '.cache/go-build', variable: 'GOCACHE' },
  { path: '.npm', variable: 'npm_config_cache' },
  { path: '.bun/install/cache', variable: 'BUN_INSTALL_CACHE_DIR' },
  ...['.cargo', 'go/pkg', '.m2', '.gradle', '.ivy2', '.nuget/packages', '.yarn/berry', '.local/share/pnpm'].map(
    (path) => ({ path }),
  ),
];

/** A settings file without the lines that set a credential or need a hidden key, and without the logins in its URLs. */
export function withoutTokens(settings: string): string {
  const isCredential = (line: string): boolean => {
    const [, key = ''] = /^\s*([^=]*?)\s*(?:=|:\s)/.exec(line) ?? [];
    return /(_auth|authident|token|password|secret|api_?key|extraheader|gpgsign|^BUNDLE_\w+__(COM|ORG|NET|IO))"?$/i.test(
      key,
    );
  };
  return settings
    .split('\n')
    .filter((line) => !isCredential(line))
    .join('\n')
    .replace(/(https?:\/\/)[^\s/@"']+@/g, '$1');
}
