import type { ReactNode } from 'react';
import { Notice } from '../components/States.tsx';

const MOST_SHOWN = 20;

export function Denials({ denials }: { denials: readonly { step?: string; denial: string }[] }): ReactNode {
  const lines = [...new Set(denials.map(({ step, denial }) => (step ? `${step}: ${denial}` : denial)))];
  if (lines.length === 0) return null;
  return (
    <Notice tone="warning">
      <strong>The coding agent was denied:</strong>
      {lines.slice(0, MOST_SHOWN).map((line) => (
        <div key={line} className="mono verbatim">
          {line}
        </div>
      ))}
      {lines.length > MOST_SHOWN && `and ${lines.length - MOST_SHOWN} more`}
    </Notice>
  );
}
