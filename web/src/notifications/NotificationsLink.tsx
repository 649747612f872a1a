import { Bell } from 'lucide-react';
import type { ReactNode } from 'react';
import { NavLink } from 'react-router';
import { useCanManage } from './access.ts';

export function NotificationsLink(): ReactNode {
  if (!useCanManage()) return null;
  return (
    <NavLink to="/notifications" className="button ghost icon" aria-label="Notifications" title="Notifications">
      <Bell />
    </NavLink>
  );
}
