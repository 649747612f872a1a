export const addDispatchTimes: readonly string[] = ['alter table dispatches add column due_at bigint'];
