import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { withQuery } from '../api/client.ts';
import { counted } from '../format/numbers.ts';

/** What a rename or a deletion will do. An item that is `false` does not apply. */
export function Consequences({ items }: { items: Record<string, ReactNode> }): ReactNode {
  return (
    <ul className="consequences">{Object.entries(items).map(([key, item]) => item && <li key={key}>{item}</li>)}</ul>
  );
}

export function RunsNamed({ name }: { name: string }): ReactNode {
  return <Link to={withQuery('/dag-runs', { q: name })}>in Runs, as “{name}”</Link>;
}

/** A run knows its workflow's rules by the name that the file had when it started. */
export function unfinishedRunsText(count: number, hasRules: boolean): string | false {
  const messages = hasRules ? ', and notify by the wider rules' : '';
  return count > 0 && `${counted(count, 'unfinished run')} will carry on unless stopped${messages}.`;
}
