import { LogOut } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { send } from '../api/client.ts';
import { useAction } from '../api/queries.ts';
import { useSession } from '../api/session.ts';
import { Button, IconButton } from '../components/Button.tsx';
import { Dialog } from '../components/Dialog.tsx';
import { Notice } from '../components/States.tsx';
import { unsavedFiles } from '../workflows/draft.ts';
import { announceSession, rereadSession } from './session-changes.ts';

/** Signs out at once, unless there are unsaved edits to speak of first. A failure is never silent. */
export function SignOut(): ReactNode {
  const { name } = useSession();
  const navigate = useNavigate();
  const [unsaved, setUnsaved] = useState<readonly string[]>([]);
  const signOut = useAction(async () => {
    await send('POST', '/auth/logout');
    announceSession();
    await rereadSession();
    await navigate('/');
  });
  const begin = (): void => {
    const files = unsavedFiles(name);
    if (files.length > 0) setUnsaved(files);
    else signOut.mutate();
  };
  const close = (): void => {
    setUnsaved([]);
    signOut.reset();
  };
  return (
    <>
      <IconButton icon={LogOut} label="Sign out" busy={signOut.isPending} onClick={begin} />
      {(unsaved.length > 0 || signOut.error) && (
        <Dialog title="Sign out" onClose={close}>
          {unsaved.length > 0 && (
            <p className="verbatim">
              You have unsaved edits to <strong>{unsaved.join(', ')}</strong>. They wait in this tab until you sign in
              again, and are lost if it is closed.
            </p>
          )}
          {signOut.error && (
            <Notice tone="danger">
              <strong>You are still signed in.</strong> {signOut.error.message}
            </Notice>
          )}
          <div className="row dialog-buttons">
            <Button onClick={close}>Stay signed in</Button>
            <Button variant="primary" busy={signOut.isPending} onClick={() => signOut.mutate()}>
              Sign out
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
