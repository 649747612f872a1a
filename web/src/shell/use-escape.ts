import { useEffect } from 'react';

/** Esc leaves a field, so that the page's keys work again. In a dialog it closes that instead. */
export function useEscapeLeavesField(): void {
  useEffect(() => {
    const onKeyDown = ({ key, target, isComposing, defaultPrevented }: KeyboardEvent): void => {
      if (key !== 'Escape' || isComposing || defaultPrevented || !(target instanceof HTMLElement)) return;
      if (target.matches('input, textarea, select') && !target.closest('dialog')) target.blur();
    };
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  }, []);
}
