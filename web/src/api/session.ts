import { createContext, use } from 'react';
import type { Me } from '../../../src/api/schemas/access.ts';

export const SessionContext = createContext<Me | undefined>(undefined);

/** Who is signed in. */
export function useSession(): { readonly name: string } {
  return { name: use(SessionContext)?.user.username ?? '' };
}

/** Whether to offer a control: `run` covers starting, stopping, retrying and deciding; `write` editing workflows. */
export function useCan(what: keyof Me['can']): boolean {
  return use(SessionContext)?.can[what] ?? false;
}
