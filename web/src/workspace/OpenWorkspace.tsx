import '../notifications/notifications.css';
import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import type { OpenedWorkspace } from '../../../src/api/schemas/workspace.ts';
import { send } from '../api/client.ts';
import { useAction } from '../api/queries.ts';
import { Button } from '../components/Button.tsx';
import { Dialog } from '../components/Dialog.tsx';
import { Notice } from '../components/States.tsx';
import { Copyable } from '../notifications/Copyable.tsx';

export function OpenWorkspace({ runPath }: { runPath: string }): ReactNode {
  const open = useAction(() => send<OpenedWorkspace>('POST', `${runPath}/open`));
  return (
    <>
      <Button icon={FolderOpen} busy={open.isPending} onClick={() => open.mutate(undefined)}>
        Open
      </Button>
      {(open.data ?? open.error) && (
        <Dialog title="The run's workspace" onClose={open.reset}>
          {open.error && (
            <Notice tone="danger">
              <span className="verbatim">{open.error.message}</span>
            </Notice>
          )}
          {open.data && (
            <>
              <p>
                It is in this directory on the server. An edit that you make during a review is shown as made by hand.
              </p>
              <Copyable label="the path" text={open.data.path} />
              {open.data.notices.map((notice) => (
                <Notice key={notice}>{notice}</Notice>
              ))}
            </>
          )}
          <div className="row dialog-buttons">
            <Button onClick={open.reset}>Done</Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
