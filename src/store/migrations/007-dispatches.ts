export const createDispatches: readonly string[] = [
  `create table dispatches (
    run_key text primary key, job text not null, route text not null, queue text not null,
    queued_at bigint not null, is_relayed integer not null)`,
  'create index dispatches_in_line on dispatches (is_relayed, queue, queued_at, run_key)',
];
