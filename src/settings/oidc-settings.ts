import { Failure } from '../values/failure.ts';
import { isObject, type Json } from '../values/json.ts';
import type { Variables } from '../values/scope.ts';
import { BadValue, oneOf, scalar, text, type Validator, validator } from '../values/validator.ts';
import { type ConfigFile, readConfigFile } from './config-file.ts';
import { httpUrl, names, toggle } from './kinds.ts';
import { lookUp } from './lookup.ts';
import { type Role, roles } from './roles.ts';
import type { Settings } from './settings.ts';
import { type Setting, setting } from './table.ts';

/** Who may enter, and in which role. */
export interface AdmissionRules {
  readonly addresses: readonly string[];
  readonly domains: readonly string[];
  readonly roleProgram?: string;
  readonly groupsClaim: string;
  readonly groupRoles: ReadonlyMap<string, Role>;
  readonly needsMapping: boolean;
  readonly defaultRole: Role;
  readonly signsUp: boolean;
  readonly keepsRoles: boolean;
}

export interface OidcSettings {
  readonly issuer: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly clientUrl?: string;
  readonly scopes: readonly string[];
  readonly buttonLabel: string;
  readonly rules: AdmissionRules;
}

export const OIDC_DEFAULTS = {
  scopes: ['openid', 'profile', 'email'],
  buttonLabel: 'Login with SSO',
  groupsClaim: 'groups',
  defaultRole: 'viewer',
  signsUp: true,
} as const;

const role = oneOf(...roles);

const issuerUrl = scalar(text.schema, 'an https URL, or an http one on a loopback address', (written) => {
  const isSafe = /^(https:\/\/|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/.test(written);
  return isSafe && URL.canParse(written) ? written : undefined;
});

/** YAML would round a long id that is all digits. */
const quotedText = validator(text.schema, 'a string; put it in quotes', (value) =>
  typeof value === 'string' ? value.trim() : undefined,
);

function listOf(pattern: RegExp, expected: string): Validator<string[]> {
  return {
    schema: names.schema,
    read(value): string[] {
      const items = names.read(value);
      const bad = items.findIndex((item) => !pattern.test(item));
      if (bad >= 0) throw new BadValue(expected, Array.isArray(value) ? [bad] : []);
      return items;
    },
  };
}

const addresses = listOf(/^[^\s@*]+@[^\s@*]+$/, 'whole email addresses; a domain goes in allowed_domains');
const domains = listOf(/^[^\s@*/.][^\s@*/]*$/, 'exact domains, such as example.com');

const groupRoles: Validator<Map<string, Role>> = {
  schema: { type: 'object', additionalProperties: role.schema },
  read(value): Map<string, Role> {
    const map = typeof value === 'string' ? parsedJson(value) : value;
    if (!isObject(map)) throw new BadValue('a map of group to role, which in a variable is JSON');
    const entries = Object.entries(map).map(([group, written]): [string, Role] => {
      const found = roles.find((each) => each === written);
      if (!found) throw new BadValue(roles.join(' or '), [group]);
      return [group, found];
    });
    return new Map(entries);
  },
};

function parsedJson(written: string): Json {
  try {
    return JSON.parse(written);
  } catch {
    return null;
  }
}

const allWorkspaces = validator({ enum: ['all'] }, 'all, since a role in Reprise covers every workflow', (value) =>
  value === 'all' ? value : undefined,
);

const ROOT = 'auth.oidc';
const MAPPING = `${ROOT}.role_mapping`;

function entry<T>(section: string, name: string, kind: Validator<T>, description: string): Setting<T> {
  return setting(`${section}.${name}`, [`AUTH_OIDC_${name.toUpperCase()}`], kind, description);
}

export const oidcTable = {
  issuer: entry(ROOT, 'issuer', issuerUrl, "The OpenID Connect provider's URL."),
  clientId: entry(ROOT, 'client_id', quotedText, 'The id that the provider gave this server.'),
  clientSecret: entry(ROOT, 'client_secret', quotedText, 'Its secret.'),
  clientUrl: entry(ROOT, 'client_url', httpUrl, 'Another name for public_url.'),
  scopes: entry(ROOT, 'scopes', names, 'What to ask the provider for. openid and email are always asked for.'),
  buttonLabel: entry(ROOT, 'button_label', text, 'The text of the login button.'),
  addresses: entry(ROOT, 'whitelist', addresses, 'Email addresses that may enter.'),
  domains: entry(ROOT, 'allowed_domains', domains, 'Domains whose addresses may enter.'),
  signsUp: entry(ROOT, 'auto_signup', toggle, 'Whether a first login creates an account.'),
  roleProgram: entry(MAPPING, 'role_attribute_path', text, 'A jq program that turns the claims into a role.'),
  groupRoles: entry(MAPPING, 'group_mappings', groupRoles, 'The role of each group. The highest wins.'),
  groupsClaim: entry(MAPPING, 'groups_claim', text, 'The claim that lists the groups. Dots descend.'),
  needsMapping: entry(MAPPING, 'role_attribute_strict', toggle, 'Refuses a listed person whom no mapping matches.'),
  defaultRole: entry(MAPPING, 'default_role', role, 'The role of a listed person whom no mapping matches.'),
  keepsRoles: entry(MAPPING, 'skip_org_role_sync', toggle, 'Maps a role at the first login only.'),
  workspaces: entry(MAPPING, 'default_workspace_access', allWorkspaces, 'Accepted for Dagu.'),
};

interface Sources {
  readonly settings: Settings;
  readonly variables: Variables;
  readonly serverSecrets?: Variables;
}

/** Nothing if single sign-on is not set up. A part that is missing or cannot be honoured is an error. */
export function loadOidcSettings({ settings, variables, serverSecrets }: Sources): OidcSettings | undefined {
  const host = new Map([...variables, ...(serverSecrets ?? [])]);
  const config = readConfigFile(settings.paths.configFile);
  refuseUnknownKeys(config, host);
  const read = <T>(each: Setting<T>): T | undefined => lookUp(each, host, config);
  if (Object.values<Setting<unknown>>(oidcTable).filter((each) => read(each) !== undefined).length === 0) return;

  const required = (each: Setting<string>): string => {
    const value = read(each);
    if (!value) throw new Failure(`single sign-on needs ${each.key}, or the variable REPRISE_${each.variables[0]}`);
    return value;
  };
  const scopes = (read(oidcTable.scopes) ?? OIDC_DEFAULTS.scopes).flatMap((each) => each.split(/\s+/));
  return {
    issuer: required(oidcTable.issuer),
    clientId: required(oidcTable.clientId),
    clientSecret: required(oidcTable.clientSecret),
    clientUrl: read(oidcTable.clientUrl),
    scopes: [...new Set(['openid', 'email', ...scopes])],
    buttonLabel: read(oidcTable.buttonLabel) ?? OIDC_DEFAULTS.buttonLabel,
    rules: {
      addresses: read(oidcTable.addresses) ?? [],
      domains: read(oidcTable.domains) ?? [],
      roleProgram: read(oidcTable.roleProgram),
      groupsClaim: read(oidcTable.groupsClaim) ?? OIDC_DEFAULTS.groupsClaim,
      groupRoles: read(oidcTable.groupRoles) ?? new Map(),
      needsMapping: read(oidcTable.needsMapping) ?? false,
      defaultRole: read(oidcTable.defaultRole) ?? OIDC_DEFAULTS.defaultRole,
      signsUp: read(oidcTable.signsUp) ?? OIDC_DEFAULTS.signsUp,
      keepsRoles: read(oidcTable.keepsRoles) ?? false,
    },
  };
}

/** Read alone, since a terminal need not have the client secret that the server was started with. */
export function keepsOidcRoles({ settings, variables }: Sources): boolean {
  return lookUp(oidcTable.keepsRoles, variables, readConfigFile(settings.paths.configFile)) ?? false;
}

/** To ignore a misspelt or unsupported rule would let in people whom it was written to keep out. */
function refuseUnknownKeys(config: ConfigFile | undefined, host: Variables): void {
  const known = Object.values<Setting<unknown>>(oidcTable);
  const reason = (name: string): string =>
    /workspace_mappings$/i.test(name)
      ? 'is unsupported, since a role in Reprise covers every workflow; use group_mappings'
      : 'is not a setting of single sign-on';
  for (const section of [ROOT, MAPPING]) {
    const written = config?.get(section);
    for (const name of isObject(written) ? Object.keys(written) : []) {
      const key = `${section}.${name}`;
      if (config && key !== MAPPING && !known.some((each) => each.key === key)) {
        throw config.fault([...section.split('.'), name], reason(name));
      }
    }
  }
  for (const [name, value] of host) {
    const suffix = /^(?:REPRISE|DAGU)_(AUTH_OIDC_.*)/.exec(name)?.[1];
    if (suffix && value && !known.some(({ variables }) => variables.includes(suffix))) {
      throw new Failure(`the variable ${name} ${reason(name)}`);
    }
  }
}
