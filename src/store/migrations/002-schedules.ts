export const createSchedules: readonly string[] = [
  'alter table runs add column due_at bigint',
  'alter table runs add column finished_at bigint',
  'create index runs_due on runs (due_at) where due_at is not null',
  'create index runs_finished on runs (name, parent_key, finished_at, key, due_at) where finished_at is not null',
  "create index runs_live on runs (name, parent_key, status, created_at) where status in ('running', 'queued')",
  `create table schedules (
    file text primary key, version integer not null, marks text, suspended integer not null, changed_at bigint)`,
  `create table slots (
    file text not null, at bigint not null, kind text not null, outcome text not null, run_id text, reason text,
    primary key (file, at, kind))`,
  'create table schedule_watch (id integer primary key, minute bigint not null)',
];
