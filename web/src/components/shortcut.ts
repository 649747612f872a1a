import { useEffect, useEffectEvent } from 'react';

const TAKES_KEYS =
  'input:not([type=range], [type=checkbox], [type=radio]), textarea, select, [contenteditable], dialog';

/** Calls back on a plain key press, unless the user is typing or a dialog is open. */
export function useShortcut(key: string, act: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== key || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    const [target] = event.composedPath();
    if (target instanceof Element && target.closest(TAKES_KEYS)) return;
    event.preventDefault();
    act();
  });
  useEffect(() => {
    document.addEventListener('keydown', onKeyDown);
    return (): void => document.removeEventListener('keydown', onKeyDown);
  }, []);
}
