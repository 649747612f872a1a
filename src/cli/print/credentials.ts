import type { Credential } from '../../store/credentials.ts';
import { timeText } from '../../values/time-text.ts';
import { columns } from './columns.ts';
import { print, printJson } from './output.ts';

export function printCredentials(credentials: readonly Credential[], asJson: boolean): void {
  const views = credentials.map(({ id, kind, name, role, surfaces, createdAt, expiresAt, usedAt }) => ({
    name,
    kind: usedAt === undefined ? kind : 'used link',
    role,
    id,
    createdAt: timeText(createdAt),
    expiresAt: expiresAt === undefined ? undefined : timeText(expiresAt),
    surfaces,
  }));
  if (asJson) return void printJson(views);
  const rows = [
    ['NAME', 'KIND', 'ROLE', 'ID', 'CREATED', 'EXPIRES'],
    ...views.map(({ name, kind, role, id, createdAt, expiresAt = '-' }) => [
      name,
      kind,
      role,
      id,
      createdAt,
      expiresAt,
    ]),
  ];
  print(columns(rows));
}
