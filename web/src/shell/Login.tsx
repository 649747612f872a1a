import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import { useLocation, useNavigate } from 'react-router';
import type { AuthStatus, Session } from '../../../src/api/schemas/access.ts';
import { send, withQuery } from '../api/client.ts';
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
function enter({ page = '/' }: Pick<Session, 'page'>): void {
  location.replace(new URL(`.${page}`, document.baseURI));
}

/** Where a login link leads. Its token is in the fragment, which no request carries and no proxy logs. */
export function LoginPage(): ReactNode {
  const { hash, search } = useLocation();
  const token = hash.slice(1);
  // A single sign-on that failed comes back here, with the page that it was for.
  const page = /^\/.*/.exec(new URLSearchParams(search).get('page') ?? '')?.[0] ?? '/';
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
  if (token || isPending || isSuccess) return <Loading />;
  return <SignIn page={page} onSignedIn={() => enter({ page })} refusal={error?.message} />;
}

/** `page` is where single sign-on leads back to, if not to this address. */
export function SignIn(props: { onSignedIn: () => void; page?: string; refusal?: string }): ReactNode {
  const { pathname, search, hash } = useLocation();
  const page = props.page ?? pathname + search + hash;
  useTitle('Sign in');
  const status = useOnce<AuthStatus>('/auth/status');
  const login = useMutation({
    mutationFn: (form: FormData) => signIn('/auth/login', Object.fromEntries(form)),
    onSuccess: props.onSignedIn,
  });
  const oidcRefusal = status.data?.oidc?.refusal;
  const refusal = login.error?.message ?? props.refusal ?? (oidcRefusal && `Single sign-on failed: ${oidcRefusal}`);
  return (
    <main className="login">
      <header>
        <img src="icon.svg" alt="" width={44} height={44} />
        <h1>Sign in to Reprise</h1>
      </header>
      {refusal && <Notice tone="danger">{refusal}</Notice>}
      <Loaded query={status}>
        {({ hasUsers, oidc }) => (
          <>
            {oidc && (
              <a className="button primary" href={withQuery(oidc.url, { page })}>
                {oidc.label}
              </a>
            )}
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
                <Button type="submit" variant={oidc ? undefined : 'primary'} busy={login.isPending}>
                  Sign in
                </Button>
              </form>
            )}
            <p className={hasUsers || oidc ? 'muted small' : 'card card-body'}>
              {hasUsers || oidc ? 'Or open' : 'Open'} a one-time login link. To get one, run{' '}
              <code>reprise&nbsp;keys&nbsp;link</code> on the server.
            </p>
          </>
        )}
      </Loaded>
    </main>
  );
}
