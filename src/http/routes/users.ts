import { accountList } from '../../api/schemas/access.ts';
import { roleOf } from '../../services/access/roles.ts';
import { refuseSteps } from '../../services/access/tokens.ts';
import { listUsers, removeUser } from '../../services/access/users.ts';
import { timeText } from '../../values/time.ts';
import { type Need, route } from '../route.ts';

const ADMIN: Need = { role: 'admin' };

export const userRoutes = [
  route('GET /users', { summary: 'List the users', needs: ADMIN, response: accountList }, async ({ engine }) => ({
    users: (await listUsers(engine)).map(({ name, role, identity, createdAt }) => ({
      username: name,
      role: roleOf(role),
      identity,
      createdAt: timeText(createdAt),
    })),
  })),

  route(
    'DELETE /users/{username}',
    { summary: 'Remove a user, and end their logins', needs: ADMIN, status: 204 },
    async ({ engine, caller, param }) => {
      await refuseSteps(engine, (await caller.marks?.()) ?? []);
      await removeUser(engine, param('username'));
    },
  ),
];
