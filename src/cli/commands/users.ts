import { roles } from '../../services/access/roles.ts';
import { createUser, listUsers, removeUser, setPassword, setRole } from '../../services/access/users.ts';
import type { Invocation } from '../invocation.ts';
import { printCredentials } from '../print/credentials.ts';
import { print } from '../print/output.ts';
import { readPassword } from '../read-password.ts';

export async function add(call: Invocation): Promise<void> {
  const role = call.flags.choice('role', roles) ?? 'operator';
  await createUser(await call.openEngine(), call.target, await readPassword(), role);
  print(`Added user ${call.target} with the ${role} role`);
}

export async function list(call: Invocation): Promise<void> {
  printCredentials(await listUsers(await call.openEngine()), call.flags.has('json'));
}

export async function password(call: Invocation): Promise<void> {
  await setPassword(await call.openEngine(), call.target, await readPassword());
  print(`Changed the password of ${call.target}`);
}

export async function role(call: Invocation): Promise<void> {
  const chosen = call.flags.choice('role', roles) ?? 'viewer';
  await setRole(await call.openEngine(), call.target, chosen);
  print(`Gave ${call.target} the ${chosen} role`);
}

export async function remove(call: Invocation): Promise<void> {
  await removeUser(await call.openEngine(), call.target);
  print(`Removed user ${call.target}`);
}
