export const createTraceExports: readonly string[] = [
  'create table trace_exports (run_key text primary key, sent integer not null, held_until bigint not null)',
];
