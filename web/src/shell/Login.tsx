import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import { useLocation, useNavigate } from 'react-router';
import type { AuthStatus, Session } from '../../../src/api/schemas/access.ts';
import { send } from '../api/client.ts';
import { useOnce } from '../api/queries.ts';
import { Button } from '../components/Button.tsx';
import { Loaded, Loading, Notice } from '../components/States.tsx';
import { announceSession } from './session-changes.ts';
import { useTitle } from './title.ts';

async function signIn(path: string, proof: object): Promise<Session> {
  const session = await send<Session>('POST', path, proof);
  announceSession();
  return session;
}

/** Loads the page anew, so that nothing read as somebody else is kept. */
function enter({ page = '/' }: Session): void {
  location.replace(new URL(`.${page}`, document.baseURI));
}

/** Where a login link leads. Its token is in the fragment, which no request carries and no proxy logs. */
export function LoginPage(): ReactNode {
  const token = useLocation().hash.slice(1);
  const navigate = useNavigate();
  const { mutate, error, isPending, isSuccess } = useMutation({
    mutationFn: (token: string) => signIn('/auth/link', { token }),
    onSuccess: enter,
  });
  useEffect(() => {
    if (!token) return;
    mutate(token);
    void navigate('/login', { replace: true });
  }, [token, mutate, navigate]);
  return token || isPending || isSuccess ? <Loading /> : <SignIn onSignedIn={enter} refusal={error?.message} />;
}

export function SignIn(props: { onSignedIn: (session: Session) => void; refusal?: string }): ReactNode {
  useTitle('Sign in');
  const status = useOnce<AuthStatus>('/auth/status');
  const login = useMutation({
    mutationFn: (form: FormData) => signIn('/auth/login', Object.fromEntries(form)),
    onSuccess: props.onSignedIn,
  });
  const refusal = login.error?.message ?? props.refusal;
  return (
    <main className="login">
      <header>
        <img src="icon.svg" alt="" width={44} height={44} />
        <h1>Sign in to Reprise</h1>
      </header>
      {refusal && <Notice tone="danger">{refusal}</Notice>}
      <Loaded query={status}>
        {({ hasUsers }) => (
          <>
            {hasUsers && (
              <form
                className="card stack"
                onSubmit={(event) => {
                  event.preventDefault();
                  login.mutate(new FormData(event.currentTarget));
                }}
              >
                <label className="field">
                  <span>Username</span>
                  <input name="username" autoComplete="username" autoCapitalize="none" required />
                </label>
                <label className="field">
                  <span>Password</span>
                  <input name="password" type="password" autoComplete="current-password" required />
                </label>
                <Button type="submit" variant="primary" busy={login.isPending}>
                  Sign in
                </Button>
              </form>
            )}
            <p className={hasUsers ? 'muted small' : 'card card-body'}>
              {hasUsers ? 'Or open' : 'Open'} a one-time login link. To get one, run{' '}
              <code>reprise&nbsp;keys&nbsp;link</code> on the server.
            </p>
          </>
        )}
      </Loaded>
    </main>
  );
}
