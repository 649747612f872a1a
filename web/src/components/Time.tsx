import { type ReactNode, useEffect, useState } from 'react';
import { formatAge, formatDuration, type Instant, parseInstant } from '../format/time.ts';

/** What `describe` says of the present moment. The component renders again only when that changes. */
function useClockText(describe: (now: number) => string): string {
  const [, setText] = useState('');
  useEffect(() => {
    const timer = setInterval(() => setText(describe(Date.now())), 1000);
    return (): void => clearInterval(timer);
  }, [describe]);
  return describe(Date.now());
}

/** "5m ago", with the full date on hover. */
export function Ago({ at }: { at: Instant }): ReactNode {
  const time = parseInstant(at);
  const text = useClockText((now) => (time === undefined ? '' : formatAge(now - time)));
  if (time === undefined) return null;
  const date = new Date(time);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {text}
    </time>
  );
}

/** How long something took. It counts on while `to` is unset. `ms` is more exact than times in whole seconds. */
export function Duration({ from, to, ms }: { from: Instant; to?: Instant; ms?: number }): ReactNode {
  const start = parseInstant(from);
  const end = parseInstant(to);
  return useClockText((now) =>
    start === undefined ? '' : formatDuration(end === undefined ? now - start : (ms ?? end - start)),
  );
}
