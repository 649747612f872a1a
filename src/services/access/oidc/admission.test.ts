import { expect, test } from 'vitest';
import { admit } from './admission.ts';

const NO_RULES = {
  addresses: [],
  domains: [],
  groupsClaim: 'groups',
  groupRoles: new Map(),
  needsMapping: false,
  defaultRole: 'viewer',
  signsUp: true,
  keepsRoles: false,
};
const listed = { domains: ['Example.com'] };
const mapped = { groupRoles: new Map(Object.entries({ Ops: 'operator', Leads: 'admin' })) };
const person = { email: 'a@example.com', email_verified: true };

async function outcome(claims, rules, heldRole = undefined) {
  const admission = await admit({ idToken: {}, userInfo: {}, ...claims }, { ...NO_RULES, ...rules }, heldRole);
  return admission.refusal ?? admission.role;
}

test.each([
  [{}, {}, 'has no role'],
  [{ groups: ['Others'] }, { ...mapped, defaultRole: 'admin' }, 'has no role'],
  [{}, listed, /^viewer$/],
  [{ email: 'A@EXAMPLE.COM' }, { addresses: ['a@Example.com'], defaultRole: 'operator' }, /^operator$/],
  [{ email: 'a@sub.example.com' }, listed, 'not among'],
  [{ email: 'a@notexample.com', groups: ['Leads'] }, { ...listed, ...mapped }, 'not among'],
  [{ email: '\u212a@example.com' }, { addresses: ['k@example.com'] }, 'not among'],
  [{ email: 'a@example.com@example.net' }, listed, 'no email'],
  [{ email: 'a\nb@example.com' }, listed, 'no email'],
  [{ email: ['a@example.com'] }, listed, 'no email'],
  [{ email_verified: undefined }, listed, 'not verified'],
  [{ email_verified: 'false' }, listed, 'not verified'],
  [{ email_verified: 'true' }, listed, /^viewer$/],
  [{ email_verified: undefined, xms_edov: true }, listed, /^viewer$/],
  [{ groups: ['Leads', 'Ops'] }, mapped, /^admin$/],
  [{ groups: 'Others Ops' }, mapped, /^operator$/],
  [{ groups: ['leads', 'constructor', 1] }, mapped, 'has no role'],
  [{ realm: { roles: ['Ops'] } }, { ...mapped, groupsClaim: 'realm.roles' }, /^operator$/],
  [{ 'https://example.com/g': ['Ops'] }, { ...mapped, groupsClaim: 'https://example.com/g' }, /^operator$/],
  [{}, { ...listed, ...mapped, needsMapping: true }, 'has no role'],
  [{ job: 'Developer', groups: ['Leads'] }, { ...mapped, roleProgram: '.job' }, /^developer$/],
  [{ job: 'owner', groups: ['Ops'] }, { ...mapped, roleProgram: '.job' }, /^operator$/],
  [{}, { ...listed, signsUp: false }, 'no account'],
])('%j under %j: %s', async (claims, rules, expected) => {
  expect(await outcome({ idToken: { ...person, ...claims } }, rules)).toMatch(expected);
});

test('an address is verified only by the source that gave it', async () => {
  const idToken = { email: 'a@example.net', email_verified: true };
  expect(await outcome({ idToken, userInfo: { email: person.email } }, listed)).toMatch('not verified');
  expect(await outcome({ idToken: person, userInfo: { email: person.email, groups: ['Ops'] } }, mapped)).toBe(
    'operator',
  );
});

test('a held role gives way to the mapping unless it is kept, and admits nobody', async () => {
  const claims = { idToken: { ...person, groups: ['Ops'] } };
  expect(await outcome(claims, { ...mapped, signsUp: false }, 'admin')).toBe('operator');
  expect(await outcome(claims, { ...mapped, keepsRoles: true }, 'admin')).toBe('admin');
  expect(await outcome({ idToken: person }, { ...mapped, keepsRoles: true }, 'admin')).toMatch('has no role');
});

test('a role program that fails gives no role at all', async () => {
  await expect(outcome({ idToken: person }, { ...listed, roleProgram: '.email[0]' })).rejects.toThrow('jq:');
});
