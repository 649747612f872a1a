import { Fragment, type ReactNode } from 'react';
import { Dialog } from '../components/Dialog.tsx';

const SHORTCUTS = [
  [['r'], 'In Cockpit, open the review that has waited longest'],
  [['Shift A', 'Shift R'], 'In a review, complete or approve it, and request changes'],
  [['Ctrl Enter'], 'Send the form that you are typing in'],
  [['j', 'k', 'v'], 'Next file, previous file, and mark as viewed'],
  [['c'], 'Go to a line, and comment on it; the arrows move between lines'],
  [['/'], 'Search the list or the log'],
  [['Enter', 'Shift Enter'], 'Next and previous match in a log'],
  [['Home', 'End'], 'Start and end of a log'],
  [['Ctrl S'], 'Save a workflow'],
  [['Esc'], 'Leave a field; in the editor, press Tab after it'],
  [['?'], 'Show this list'],
] as const;

export function Shortcuts({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="shortcuts">
        {SHORTCUTS.map(([keys, meaning]) => (
          <Fragment key={meaning}>
            <dt>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{meaning}</dd>
          </Fragment>
        ))}
      </dl>
    </Dialog>
  );
}
