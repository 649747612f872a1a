import { useState, useSyncExternalStore } from 'react';
import type { Layout } from './context.ts';

const KEY = 'reprise.review-layout';

export function useIsNarrow(): boolean {
  return useSyncExternalStore(
    (listener) => {
      addEventListener('resize', listener);
      return () => removeEventListener('resize', listener);
    },
    () => innerWidth <= 720,
  );
}

/** The reader's choice, which lasts; but a phone has no room for two sides. */
export function useLayout(): [Layout, (layout: Layout) => void] {
  const [chosen, setChosen] = useState<Layout>(localStorage.getItem(KEY) === 'split' ? 'split' : 'unified');
  const choose = (layout: Layout): void => {
    setChosen(layout);
    localStorage.setItem(KEY, layout);
  };
  return [useIsNarrow() ? 'unified' : chosen, choose];
}
