export const createFiles: readonly string[] = [
  `create table files (
    run_key text not null, area text not null, path text not null, kind text not null, version text not null,
    size bigint not null, mode integer not null, modified_at bigint not null, problem text,
    primary key (run_key, area, path))`,
  `create table file_chunks (
    run_key text not null, version text not null, at bigint not null, size integer not null, body text not null,
    primary key (run_key, version, at))`,
  'create table file_holders (run_key text primary key, token text not null)',
];
