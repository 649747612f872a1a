const QUIET_MS = 3000;

let held: AbortController | undefined;

/**
 * Scrolls to an element and keeps it there while the page settles, until the reader does anything. Lines that are not
 * drawn yet have only a guessed height, and they are drawn because of this very scroll.
 */
export function scrollAndHold(element: Element, block: ScrollLogicalPosition = 'start'): void {
  held?.abort();
  const holding = new AbortController();
  held = holding;
  const release = (): void => holding.abort();
  let timer: number | undefined;
  const scroll = (): void => {
    element.scrollIntoView({ block });
    clearTimeout(timer);
    timer = window.setTimeout(release, QUIET_MS);
  };
  const observer = new ResizeObserver(scroll);
  observer.observe(element.closest('.files') ?? element);
  holding.signal.addEventListener('abort', () => observer.disconnect());
  for (const type of ['wheel', 'touchstart', 'pointerdown', 'keydown'])
    addEventListener(type, release, { capture: true, passive: true, signal: holding.signal });
  scroll();
}
