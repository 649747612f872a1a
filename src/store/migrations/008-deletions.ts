export const createDeletions: readonly string[] = [
  `create table deletions (
    at bigint not null, run_key text not null, name text not null, id text not null, places text not null,
    primary key (at, run_key))`,
];
