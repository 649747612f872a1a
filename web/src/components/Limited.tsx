import { type ReactNode, useState } from 'react';
import { Button } from './Button.tsx';

interface LimitedProps<T> {
  readonly items: readonly T[];
  /** How many are shown at first. */
  readonly batch?: number;
  /** Items that are shown wherever they stand, such as failures. Of more than a batch, the last are. */
  readonly notable?: readonly T[];
  readonly className?: string;
  readonly children: (item: T) => ReactNode;
}

/** A list that may be too long to render at once. */
export function Limited<T>({ items, batch = 200, notable = [], className = '', children }: LimitedProps<T>): ReactNode {
  const [limit, setLimit] = useState(batch);
  const rest = new Set(items.slice(limit));
  const kept = new Set(notable.filter((item) => rest.has(item)).slice(-batch));
  const hidden = rest.size - kept.size;
  return (
    <ul className={`plain-list ${className}`}>
      {items.slice(0, limit).map((item) => children(item))}
      {hidden > 0 && (
        <li>
          <Button variant="ghost" onClick={() => setLimit(Math.max(limit * 2, 200))}>
            Show more ({hidden.toLocaleString('en')} left)
          </Button>
        </li>
      )}
      {[...rest].filter((item) => kept.has(item)).map((item) => children(item))}
    </ul>
  );
}
