import type { ReactNode } from 'react';
import { useAction } from '../api/queries.ts';
import { Button } from './Button.tsx';
import { Dialog } from './Dialog.tsx';
import { Notice } from './States.tsx';

interface ConfirmProps {
  readonly title: string;
  readonly verb: string;
  readonly danger?: boolean;
  readonly act: () => Promise<unknown>;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** A dialog that makes one request. It stays open, with what was typed, if the request is refused. */
export function Confirm({ title, verb, danger, act, onClose, children }: ConfirmProps): ReactNode {
  const action = useAction(act);
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!action.isPending) action.mutate(undefined, { onSuccess: onClose });
        }}
      >
        {children}
        {action.error && (
          <Notice tone="danger">
            <span className="verbatim">{action.error.message}</span>
          </Notice>
        )}
        <div className="row dialog-buttons">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant={danger ? 'danger' : 'primary'} busy={action.isPending}>
            {verb}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
