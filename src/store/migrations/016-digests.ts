/** Lists the finished runs that need a digest. Making one means loading a workflow, so that is left until it is needed. */
export const createDigests: readonly string[] = [
  'create table digests (run_key text primary key, root_key text not null, ended_at bigint not null, body text)',
  'create index digests_by_root on digests (root_key)',
  'create index digests_by_time on digests (ended_at)',
  `insert into digests (run_key, root_key, ended_at)
    select key, root_key, finished_at from runs where finished_at is not null and (
      summary like '%"spend":%' or exists (
        select 1 from events where events.run_key = runs.key
          and (body like '%"type":"round.opened"%' or body like '%"type":"child.decided"%')))`,
];
