import { Users } from 'lucide-react';
import type { ReactNode } from 'react';
import { NavLink } from 'react-router';

export function UsersLink(): ReactNode {
  return (
    <NavLink to="/users" className="button ghost icon wide-only" aria-label="Users" title="Users">
      <Users />
    </NavLink>
  );
}
