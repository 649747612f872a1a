import { Users } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AccountList } from '../../../src/api/schemas/access.ts';
import { segments, send } from '../api/client.ts';
import { useLive } from '../api/queries.ts';
import { Button } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { Empty, Loaded } from '../components/States.tsx';
import { Ago } from '../components/Time.tsx';
import { useTitle } from '../shell/title.ts';

type Account = AccountList['users'][number];

export function UsersPage(): ReactNode {
  useTitle('Users');
  const query = useLive<AccountList>('/users');
  const [removing, setRemoving] = useState<Account>();
  return (
    <div className="page stack narrow">
      <h1 className="page-title">Users</h1>
      <Loaded query={query}>
        {({ users }) => (
          <div className="card">{users.length > 0 ? <UserTable users={users} onRemove={setRemoving} /> : <None />}</div>
        )}
      </Loaded>
      {removing && <RemoveUser user={removing} onClose={() => setRemoving(undefined)} />}
    </div>
  );
}

function None(): ReactNode {
  return (
    <Empty icon={Users} title="There are no users">
      <p>
        Run <code>reprise users add NAME</code> on the server, or set up single sign-on.
      </p>
    </Empty>
  );
}

function UserTable({ users, onRemove }: { users: readonly Account[]; onRemove: (user: Account) => void }): ReactNode {
  return (
    <table className="table">
      <thead>
        <tr>
          <th>User</th>
          <th>Role</th>
          <th className="wide-only tight">Added</th>
          <th className="tight" aria-label="Actions" />
        </tr>
      </thead>
      <tbody>
        {users.map((user) => (
          <tr key={user.username}>
            <td className="verbatim">
              <strong>{user.username}</strong>
              <div className="muted small">
                {user.identity ? `Single sign-on, as ${user.identity.subject} at ${user.identity.issuer}` : 'Password'}
              </div>
            </td>
            <td>{user.role}</td>
            <td className="wide-only tight muted">
              <Ago at={user.createdAt} />
            </td>
            <td className="tight">
              <Button aria-label={`Remove ${user.username}`} onClick={() => onRemove(user)}>
                Remove
              </Button>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function RemoveUser({ user, onClose }: { user: Account; onClose: () => void }): ReactNode {
  const remove = (): Promise<unknown> => send('DELETE', segments`/users/${user.username}`);
  return (
    <Confirm title="Remove this user" verb="Remove" danger act={remove} onClose={onClose}>
      <p className="verbatim">
        <strong>{user.username}</strong> is signed out everywhere. Their past decisions keep their name.
      </p>
      {user.identity && <p>They can sign in again for as long as the provider and this server's rules admit them.</p>}
    </Confirm>
  );
}
