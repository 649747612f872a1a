import type { AdmissionRules } from '../../../settings/oidc-settings.ts';
import { runJq } from '../../../values/jq.ts';
import { isObject, type Json, type JsonObject } from '../../../values/json.ts';
import { type Role, roles } from '../roles.ts';

/** What the provider says of a person, in its two places. */
export interface Claims {
  readonly idToken: JsonObject;
  readonly userInfo: JsonObject;
}

export type Admission = { readonly email: string; readonly role: Role } | { readonly refusal: string };

const EMAIL = /^[^\s@\p{C}]{1,64}@([^\s@\p{C}]{1,255})$/u;

/** Whether a person may enter, and in which role. `heldRole` is that of their account, if they have one. */
export async function admit(claims: Claims, rules: AdmissionRules, heldRole?: Role): Promise<Admission> {
  const { idToken, userInfo } = claims;
  const claimed = userInfo.email ?? idToken.email;
  const email = typeof claimed === 'string' ? lowerCase(claimed) : '';
  const domain = EMAIL.exec(email)?.[1];
  if (!domain) return { refusal: 'the provider gave no email address for you' };
  // One source's word that an address is verified says nothing of the other's address.
  if (![idToken, userInfo].some((source) => source.email === claimed && isVerified(source))) {
    return { refusal: `the provider has not verified the address ${email}` };
  }

  const hasList = rules.addresses.length + rules.domains.length > 0;
  const isListed = rules.addresses.map(lowerCase).includes(email) || rules.domains.map(lowerCase).includes(domain);
  if (hasList && !isListed) return { refusal: `${email} is not among the addresses that may use this server` };

  const mapped = await mappedRole({ ...userInfo, ...idToken }, rules);
  // A public provider knows everybody, so being known to it is not enough.
  if (!mapped && (!isListed || rules.needsMapping)) return { refusal: `${email} has no role on this server` };
  if (!heldRole && !rules.signsUp) return { refusal: `${email} has no account, and this server makes no new ones` };
  return { email, role: (rules.keepsRoles ? heldRole : undefined) ?? mapped ?? rules.defaultRole };
}

/** ASCII only: Unicode's rules would turn a lookalike, such as the Kelvin sign, into a letter of another's address. */
function lowerCase(text: string): string {
  return text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

/** Some providers send the flag as text, and Microsoft Entra has its own name for it. */
function isVerified(source: JsonObject): boolean {
  const flag = source.email_verified ?? source.xms_edov;
  return flag === true || flag === 'true';
}

async function mappedRole(claims: JsonObject, rules: AdmissionRules): Promise<Role | undefined> {
  const [result] = rules.roleProgram ? await runJq(rules.roleProgram, claims) : [];
  const computed = roles.find((role) => typeof result === 'string' && role === lowerCase(result));
  const granted = groupsOf(claims, rules.groupsClaim).map((group) => rules.groupRoles.get(group));
  return computed ?? roles.findLast((role) => granted.includes(role));
}

function groupsOf(claims: JsonObject, path: string): string[] {
  // A claim's own name may have dots, as a URL does.
  const value =
    claims[path] ??
    path.split('.').reduce<Json | undefined>((node, name) => (isObject(node) ? node[name] : undefined), claims);
  if (typeof value === 'string') return value.split(' ');
  return Array.isArray(value) ? value.filter((group) => typeof group === 'string') : [];
}
