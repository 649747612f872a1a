import type { ReactNode } from 'react';
import { useAction } from '../api/queries.ts';
import { withLabels } from '../format/messages.ts';
import { Button } from './Button.tsx';
import { Dialog } from './Dialog.tsx';
import { Notice } from './States.tsx';

interface ConfirmProps {
  readonly title: string;
  readonly verb: string;
  readonly danger?: boolean;
  /** What the form calls the request's fields, by their paths, for a refusal that names one. */
  readonly labels?: Readonly<Record<string, string>>;
  /** There is nothing to confirm yet, or at all. */
  readonly disabled?: boolean;
  readonly act: () => Promise<unknown>;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** A dialog that makes one request. It stays open, with what was typed, if the request is refused. */
export function Confirm({
  title,
  verb,
  danger,
  labels = {},
  disabled,
  act,
  onClose,
  children,
}: ConfirmProps): ReactNode {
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
            <span className="verbatim">{withLabels(action.error.message, labels)}</span>
          </Notice>
        )}
        <div className="row dialog-buttons">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant={danger ? 'danger' : 'primary'} busy={action.isPending} disabled={disabled}>
            {verb}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
