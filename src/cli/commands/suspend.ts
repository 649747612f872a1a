import { findWorkflow } from '../../runtime/definition/directory.ts';
import { setSuspended } from '../../services/schedules/suspension.ts';
import { displayName } from '../../workflow/full-name.ts';
import type { Run } from '../parse/command-spec.ts';
import { print } from '../print/output.ts';

export function suspending(isSuspended: boolean): Run {
  return async (call): Promise<void> => {
    const entry = findWorkflow(call.host, call.target);
    const isChange = await setSuspended(await call.openEngine(), entry, isSuspended, call.actor);
    const state = isSuspended ? 'suspended' : 'active';
    print(`The schedule of ${displayName(entry.fileName)} ${isChange ? 'is now' : 'was already'} ${state}.`);
  };
}
