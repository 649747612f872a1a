import { X } from 'lucide-react';
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { IconButton } from './Button.tsx';

/** A modal dialog, open for as long as it is rendered. Its first field, if it has one, takes the focus. */
export function Dialog(props: { title: string; onClose: () => void; children: ReactNode }): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('input, select, textarea')?.focus();
    // Closing it before it leaves the page is what gives the focus back to where it was.
    return (): void => dialog?.close();
  }, []);
  return (
    <dialog ref={ref} className="dialog" aria-labelledby={titleId} onCancel={props.onClose}>
      <div className="card-header">
        <h2 id={titleId} className="grow truncate">
          {props.title}
        </h2>
        <IconButton icon={X} label="Close" onClick={props.onClose} />
      </div>
      <div className="card-body stack">{props.children}</div>
    </dialog>
  );
}
