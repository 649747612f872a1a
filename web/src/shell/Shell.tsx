import { Keyboard, WifiOff } from 'lucide-react';
import { type ReactNode, Suspense, useRef, useState } from 'react';
import { Link, NavLink, Outlet, ScrollRestoration } from 'react-router';
import type { Me } from '../../../src/api/schemas/access.ts';
import { ApiError } from '../api/client.ts';
import { useServerEvents } from '../api/events.ts';
import { SESSION_PATH, useOnce } from '../api/queries.ts';
import { SessionContext } from '../api/session.ts';
import { Badge } from '../components/Badge.tsx';
import { Button, IconButton } from '../components/Button.tsx';
import { Loaded, Loading } from '../components/States.tsx';
import { useShortcut } from '../components/shortcut.ts';
import { NotificationsLink } from '../notifications/NotificationsLink.tsx';
import { UsersLink } from '../users/UsersLink.tsx';
import { SignIn } from './Login.tsx';
import { Shortcuts } from './Shortcuts.tsx';
import { SignOut } from './SignOut.tsx';
import { ThemeButton } from './ThemeButton.tsx';
import { useEscapeLeavesField } from './use-escape.ts';

/** The frame around every page. A visitor who is not signed in is asked to, and keeps the address that they came for. */
export function Shell(): ReactNode {
  const session = useOnce<Me>(SESSION_PATH);
  if (session.error instanceof ApiError && session.error.status === 401) {
    return <SignIn onSignedIn={() => location.reload()} />;
  }
  return <Loaded query={session}>{(me) => <Frame key={me.user.username} me={me} />}</Loaded>;
}

function Frame({ me }: { me: Me }): ReactNode {
  const connected = useServerEvents();
  const main = useRef<HTMLElement>(null);
  const [helping, setHelping] = useState(false);
  useShortcut('?', () => setHelping(true));
  useEscapeLeavesField();
  return (
    <SessionContext value={me}>
      <header className="app-header">
        <Button className="skip-link" onClick={() => main.current?.focus()}>
          Skip to content
        </Button>
        <Link to="/" className="brand" aria-label="Reprise">
          <img src="icon.svg" alt="" width={22} height={22} />
          <span>Reprise</span>
        </Link>
        <nav aria-label="Main">
          <NavLink to="/" end>
            Cockpit
          </NavLink>
          <NavLink to="/dag-runs">Runs</NavLink>
          <NavLink to="/dags">Workflows</NavLink>
          <NavLink to="/insights">Insights</NavLink>
          {me.shared && <NavLink to="/workers">Workers</NavLink>}
        </nav>
        <span role="status" className="connection">
          {!connected && (
            <Badge tone="warning">
              <WifiOff /> Reconnecting
            </Badge>
          )}
        </span>
        {me.mode !== 'none' && (
          <span className="app-user muted small truncate wide-only">
            {me.user.username}
            {me.user.username !== me.user.role && ` · ${me.user.role}`}
          </span>
        )}
        <span className="wide-only">
          <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={() => setHelping(true)} />
        </span>
        {me.mode === 'builtin' && me.user.role === 'admin' && <UsersLink />}
        <NotificationsLink />
        <ThemeButton />
        {me.mode === 'builtin' && <SignOut />}
      </header>
      <main ref={main} tabIndex={-1}>
        <Suspense fallback={<Loading />}>
          <Outlet />
        </Suspense>
      </main>
      {helping && <Shortcuts onClose={() => setHelping(false)} />}
      <ScrollRestoration getKey={({ pathname }) => pathname} />
    </SessionContext>
  );
}
