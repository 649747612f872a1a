import { resolve } from 'node:path';
import { backUp } from '../../services/admin/back-up.ts';
import type { Invocation } from '../invocation.ts';
import { print } from '../print/output.ts';

export async function backup(call: Invocation): Promise<void> {
  const target = resolve(call.host.cwd, call.target);
  await backUp(call.host.settings, target);
  if (!call.isQuiet) print(`Backed up to ${target}, which is a home: give it as --dagu-home, or move it into place.`);
}
