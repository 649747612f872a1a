export const addIdentities: readonly string[] = [
  'alter table credentials add column issuer text',
  'alter table credentials add column subject text',
  'create unique index credentials_by_identity on credentials (issuer, subject) where issuer is not null',
];
