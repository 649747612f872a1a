export const createServerTables: readonly string[] = [
  `create table credentials (
    id text primary key, kind text not null, name text not null, role text not null, hash text not null,
    surfaces text not null, parent_id text, created_at bigint not null, expires_at bigint, used_at bigint)`,
  "create unique index credentials_by_name on credentials (kind, name) where kind in ('user', 'key')",
  'create index runs_by_end on runs (status, parent_key, finished_at) where finished_at is not null',
];
