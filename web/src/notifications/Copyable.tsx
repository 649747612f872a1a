import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { IconButton } from '../components/Button.tsx';

/** A text to paste elsewhere. One click selects it all, for the plain-HTTP pages that get no clipboard. */
export function Copyable({ label, text }: { label: string; text: string }): ReactNode {
  const [copied, setCopied] = useState<string>();
  const copy = (): Promise<void> => navigator.clipboard.writeText(text).then(() => setCopied(text));
  return (
    <div className="copyable">
      <code>{text}</code>
      {isSecureContext && <IconButton icon={copied === text ? Check : Copy} label={`Copy ${label}`} onClick={copy} />}
    </div>
  );
}
