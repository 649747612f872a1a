export const createProcesses: readonly string[] = [
  `create table processes (
    id text primary key, home text not null, details text not null, lease_until bigint not null)`,
];
