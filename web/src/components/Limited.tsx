import { type ReactNode, useState } from 'react';
import { Button } from './Button.tsx';

const BATCH = 200;

/** A list that may be too long to render at once. */
export function Limited<T>(props: {
  items: readonly T[];
  className?: string;
  children: (item: T) => ReactNode;
}): ReactNode {
  const [limit, setLimit] = useState(BATCH);
  const hidden = props.items.length - limit;
  return (
    <ul className={`plain-list ${props.className ?? ''}`}>
      {props.items.slice(0, limit).map((item) => props.children(item))}
      {hidden > 0 && (
        <li>
          <Button variant="ghost" onClick={() => setLimit(limit * 2)}>
            Show more ({hidden.toLocaleString('en')} left)
          </Button>
        </li>
      )}
    </ul>
  );
}
