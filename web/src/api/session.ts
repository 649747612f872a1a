import { createContext, use } from 'react';

const ROLES = ['viewer', 'operator', 'developer', 'manager', 'admin'];

export interface Session {
  readonly name: string;
  readonly role: string;
}

export const SessionContext = createContext<Session>({ name: '', role: 'viewer' });

export function useSession(): Session {
  return use(SessionContext);
}

/** Whether to offer a control: `run` covers starting, stopping, retrying and deciding; `write` editing workflows. */
export function useCan(what: 'run' | 'write'): boolean {
  return ROLES.indexOf(useSession().role) >= ROLES.indexOf(what === 'run' ? 'operator' : 'developer');
}
