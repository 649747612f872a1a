import { useEffect, useEffectEvent } from 'react';

/** Calls back on a plain key press, unless the user is typing or a dialog is open. */
export function useShortcut(key: string, act: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== key || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    const [target] = event.composedPath();
    if (target instanceof Element && target.closest('input, textarea, select, [contenteditable], dialog')) return;
    event.preventDefault();
    act();
  });
  useEffect(() => {
    document.addEventListener('keydown', onKeyDown);
    return (): void => document.removeEventListener('keydown', onKeyDown);
  }, []);
}
