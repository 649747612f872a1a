import type { RulesView } from '../../../src/http/notifications/schemas.ts';
import { segments } from '../api/client.ts';

export type Scope = Pick<RulesView, 'scope' | 'name'>;

export function rulesPath({ scope, name }: Scope): string {
  if (scope === 'workflow') return segments`/dags/${name}/notifications`;
  return scope === 'workspace' ? segments`/notification-routes/workspaces/${name}` : '/notification-routes/global';
}

export function scopeTitle({ scope, name }: Scope): string {
  return scope === 'global' ? 'Global' : `${scope === 'workflow' ? 'Workflow' : 'Workspace'} ${name}`;
}

/** `Partially succeeded` for `dag.run.partially_succeeded`. */
export function eventLabel(type: string): string {
  const words = type.replace('dag.run.', '').replace('_', ' ');
  return words.charAt(0).toUpperCase() + words.slice(1);
}
