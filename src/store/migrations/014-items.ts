export const addItems: readonly string[] = [
  'alter table runs add column item text',
  'alter table runs add column awaits text',
  'create index runs_by_item on runs (item) where item is not null',
  'create index runs_by_awaited on runs (awaits) where awaits is not null',
  'create table done_items (item text primary key, name text not null, id text not null, status text not null)',
];
