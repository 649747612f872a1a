import type { Credential } from '../../services/access/keys.ts';
import { timeText } from '../../values/time.ts';
import { columns } from './columns.ts';
import { print, printJson } from './output.ts';

export function printCredentials(credentials: readonly Credential[], asJson: boolean): void {
  const views = credentials.map(({ id, kind, name, role, surfaces, createdAt, expiresAt, usedAt, identity }) => ({
    name,
    kind: identity ? 'sso user' : usedAt === undefined ? kind : 'used link',
    role,
    id,
    createdAt: timeText(createdAt),
    expiresAt: expiresAt === undefined ? undefined : timeText(expiresAt),
    surfaces,
    identity,
  }));
  if (asJson) return void printJson(views);
  const rows = views.map((view) => [view.name, view.kind, view.role, view.id, view.createdAt, view.expiresAt ?? '-']);
  print(columns([['NAME', 'KIND', 'ROLE', 'ID', 'CREATED', 'EXPIRES'], ...rows]));
}
