export const createNotifications: readonly string[] = [
  'create table outbox (id text primary key, at bigint not null, body text not null)',
  `create table deliveries (
    channel text not null, id text not null, at bigint not null, failures integer not null, due_at bigint not null,
    owner text, body text not null,
    primary key (channel, id))`,
  'create index deliveries_by_owner on deliveries (channel, owner, due_at)',
  'create index deliveries_in_order on deliveries (channel, (failures / 5), at, id)',
  `create table channel_health (
    channel text primary key, failures integer not null, error text, failed_at bigint, delivered_at bigint)`,
  'create table couriers (process text primary key)',
  `create table notification_settings (
    kind text not null, id text not null, events text not null, body text not null, primary key (kind, id))`,
  'create table webhooks (workflow text primary key, body text not null, last_used_at bigint)',
];
