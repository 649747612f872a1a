import { type RefObject, useEffect, useState } from 'react';

/** Whether an element is within a couple of screens of what is in view. */
export function useNear(ref: RefObject<Element | null>, isWatched = true): boolean {
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    if (!isWatched || !ref.current) return;
    const observer = new IntersectionObserver((entries) => setNear(entries.at(-1)?.isIntersecting ?? false), {
      rootMargin: '150% 0px',
    });
    observer.observe(ref.current);
    return () => observer.disconnect();
  }, [ref, isWatched]);
  return isNear;
}
