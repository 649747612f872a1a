import { type KeyboardEvent as ReactKeyboardEvent, useEffect, useEffectEvent } from 'react';

/**
 * A decision cannot be taken back, so its key needs Shift itself, not Caps Lock; and a key that is held down must not
 * go on to decide the next run.
 */
export function useDecisionKey(letter: string, act: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const isPlain = event.shiftKey && !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
    if (!isPlain || event.key.toUpperCase() !== letter) return;
    if (document.activeElement?.closest('input:not([type=checkbox]), textarea, select, dialog')) return;
    event.preventDefault();
    act();
  });
  useEffect(() => {
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  }, []);
}

/** Ctrl or Command with Enter sends the form that is being typed in. Enter alone never decides. */
export function submitOnModEnter(event: ReactKeyboardEvent<HTMLFormElement>): void {
  if (event.key !== 'Enter' || event.nativeEvent.isComposing) return;
  const isModified = event.ctrlKey || event.metaKey;
  if (isModified || event.target instanceof HTMLInputElement) event.preventDefault();
  if (isModified && !event.repeat) event.currentTarget.requestSubmit();
}
