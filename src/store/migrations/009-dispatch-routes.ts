export const indexDispatchRoutes: readonly string[] = [
  'drop index dispatches_in_line',
  'create index dispatches_in_line on dispatches (is_relayed, queue, route, queued_at, run_key)',
];
