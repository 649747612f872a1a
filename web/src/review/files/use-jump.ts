import { type RefObject, useEffect, useState } from 'react';
import type { Jump } from '../context.ts';
import { scrollAndHold } from '../scroll-to.ts';

/** Opens a file's card and goes to it. A comment is followed for a moment, since its lines may have yet to arrive. */
export function useJump(ref: RefObject<HTMLElement | null>, jump: Jump | undefined, open: () => void): void {
  const [handled, setHandled] = useState<Jump>();
  if (jump && jump !== handled) {
    setHandled(jump);
    open();
  }
  useEffect(() => {
    const card = ref.current;
    if (!jump || !card) return;
    scrollAndHold(card);
    card.querySelector('button')?.focus({ preventScroll: true });
    if (!jump.thread) return;
    let shown: HTMLElement | null = null;
    const show = (): void => {
      const thread = card.querySelector<HTMLElement>(`[data-thread="${jump.thread}"]`);
      if (!thread || thread === shown) return;
      shown = thread;
      scrollAndHold(thread, 'center');
      thread.focus({ preventScroll: true });
    };
    const observer = new MutationObserver(show);
    observer.observe(card, { childList: true, subtree: true });
    const timer = setTimeout(() => observer.disconnect(), 3000);
    show();
    return () => {
      clearTimeout(timer);
      observer.disconnect();
    };
  }, [ref, jump]);
}
