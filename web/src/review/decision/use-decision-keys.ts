import { type KeyboardEvent as ReactKeyboardEvent, useEffect, useEffectEvent } from 'react';

/** A decision that has a key of its own. */
export interface Choice {
  readonly label: string;
  /** Pressed with Shift. */
  readonly letter: string;
  readonly take: () => void;
}

/**
 * A decision cannot be taken back, so its key needs Shift itself, not Caps Lock; and a key that is held down must not
 * go on to decide the next run. On a menu the letter may be the start of an option's name, so there it calls `ask`.
 */
export function useDecisionKeys(choices: readonly Choice[], ask: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const isPlain = event.shiftKey && !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
    const choice = isPlain ? choices.find(({ letter }) => letter === event.key.toUpperCase()) : undefined;
    const focused = document.activeElement;
    const isTaken = focused?.closest('input:not([type=checkbox]), textarea, dialog:not(:has([aria-keyshortcuts]))');
    if (!choice || isTaken) return;
    event.preventDefault();
    if (focused instanceof HTMLSelectElement) ask();
    else choice.take();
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
