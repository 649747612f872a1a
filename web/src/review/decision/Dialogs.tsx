import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { citationOf } from '../../../../src/services/review/comments/line-comments.ts';
import { Button, IconButton } from '../../components/Button.tsx';
import { Dialog } from '../../components/Dialog.tsx';
import { type Jump, useReviewing } from '../context.ts';
import type { DraftComment } from '../drafts.ts';
import { ChoiceButton, onFirstClick } from './ChoiceButton.tsx';
import type { Choice } from './use-decision-keys.ts';

interface Closable {
  readonly onClose: () => void;
}

/** For a key that could have meant more than one thing. */
export function ChoiceDialog({ choices, onClose }: Closable & { choices: readonly Choice[] }): ReactNode {
  return (
    <Dialog title="Choose your decision" onClose={onClose}>
      <p>Nothing has been sent yet.</p>
      <div className="row wrap dialog-buttons">
        <Button onClick={onClose}>Keep reviewing</Button>
        {choices.map((choice) => (
          <ChoiceButton key={choice.letter} choice={choice} />
        ))}
      </div>
    </Dialog>
  );
}

export function DiscardDialog(props: Closable & { unsent: string; action: string; onConfirm: () => void }): ReactNode {
  return (
    <Dialog title="Your feedback has not been sent" onClose={props.onClose}>
      <p>
        You wrote {props.unsent}. Feedback is sent only when you request changes, and is discarded if you go on now.
      </p>
      <div className="row wrap dialog-buttons">
        <Button onClick={props.onClose}>Keep reviewing</Button>
        <Button variant="danger" onClick={onFirstClick(props.onConfirm)}>
          Discard it and {props.action.toLowerCase()}
        </Button>
      </div>
    </Dialog>
  );
}

export function RejectDialog(props: Closable & { note: string; onConfirm: (reason: string) => void }): ReactNode {
  const [reason, setReason] = useState(props.note);
  return (
    <Dialog title="Reject this step" onClose={props.onClose}>
      <p>The run ends at once, and nothing more runs.</p>
      <label className="field">
        <span>Reason (optional)</span>
        <textarea rows={3} value={reason} onChange={(event) => setReason(event.target.value)} />
      </label>
      <div className="row wrap dialog-buttons">
        <Button onClick={props.onClose}>Keep reviewing</Button>
        <Button variant="danger" onClick={onFirstClick(() => props.onConfirm(reason))}>
          Reject and end the run
        </Button>
      </div>
    </Dialog>
  );
}

interface UnsentProps extends Closable {
  readonly comments: readonly DraftComment[];
  readonly text: string;
  readonly onJump: (jump: Jump) => void;
}

export function UnsentDialog({ comments, text, onJump, onClose }: UnsentProps): ReactNode {
  const { drafts } = useReviewing();
  const go = ({ file, id }: DraftComment): void => {
    onClose();
    onJump({ file, thread: id });
  };
  return (
    <Dialog title="Unsent comments" onClose={onClose}>
      <ul className="plain-list stack">
        {comments.map((comment) => (
          <li key={comment.id} className="row">
            <div className="grow">
              <button type="button" className="link-button mono" onClick={() => go(comment)}>
                {citationOf(comment)}
              </button>
              <p className="verbatim">{comment.text}</p>
            </div>
            <IconButton
              icon={Trash2}
              label={`Delete the comment on ${citationOf(comment)}`}
              onClick={() => drafts.remove(comment.id)}
            />
          </li>
        ))}
      </ul>
      <details>
        <summary className="muted">The text that will be sent</summary>
        <pre className="quote verbatim">{text}</pre>
      </details>
    </Dialog>
  );
}
