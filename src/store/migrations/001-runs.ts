export const createRuns: readonly string[] = [
  `create table runs (
    key text primary key, name text not null, id text not null, parent_key text, root_key text not null,
    definition text not null, queue text not null, labels text not null, created_at bigint not null,
    seq integer not null, epoch integer not null, owner text,
    summary text not null, status text not null, queued_at bigint, waiting_since bigint,
    unique (name, id))`,
  'create index runs_by_time on runs (parent_key, created_at, key)',
  'create index runs_by_name on runs (name, parent_key, created_at, key)',
  'create index runs_by_status on runs (status, parent_key, created_at, key)',
  'create index runs_by_queue on runs (status, queue, queued_at, key)',
  'create index runs_by_root on runs (root_key, id)',
  'create index runs_by_definition on runs (definition)',
  'create index runs_awaiting on runs (waiting_since) where waiting_since is not null',
  'create table events (run_key text not null, seq integer not null, body text not null, primary key (run_key, seq))',
  'create table definitions (hash text primary key, body text not null)',
  'create table pinned_variables (run_key text primary key, body text not null)',
  `create table key_values (
    scope text not null, namespace text not null, key text not null, value text not null, version integer not null,
    created_at bigint not null, updated_at bigint not null,
    primary key (scope, namespace, key))`,
  'create table schedulers (process text primary key)',
];
