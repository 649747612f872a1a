import { useEffect, useState } from 'react';
import { useShortcut } from '../../components/shortcut.ts';
import { scrollAndHold } from '../scroll-to.ts';

function cards(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>('[data-file]')];
}

/** The file that has the focus, if that is in view; or else the one at the top of the screen. */
function currentCard(): HTMLElement | undefined {
  const isInView = (card: Element): boolean => {
    const { top, bottom } = card.getBoundingClientRect();
    return bottom > 90 && top < innerHeight;
  };
  const focused = document.activeElement?.closest<HTMLElement>('[data-file]');
  return focused && isInView(focused) ? focused : (cards().find(isInView) ?? cards()[0]);
}

function goTo(card: HTMLElement | undefined): void {
  if (!card) return;
  scrollAndHold(card);
  card.querySelector('button')?.focus({ preventScroll: true });
}

function step(by: number): void {
  const [all, current] = [cards(), currentCard()];
  const hasBegun = current?.contains(document.activeElement) || (current?.getBoundingClientRect().top ?? 0) < 90;
  goTo(current && hasBegun ? all[all.indexOf(current) + by] : current);
}

/** Gives the files their keys, and returns the key of the file that is being read. */
export function useFileKeys(): string | undefined {
  const [current, setCurrent] = useState<string>();
  useEffect(() => {
    const notice = (): void => setCurrent(currentCard()?.dataset.file);
    const listening = new AbortController();
    for (const type of ['scroll', 'focusin'])
      addEventListener(type, notice, { passive: true, signal: listening.signal });
    return () => listening.abort();
  }, []);
  useShortcut('j', () => step(1));
  useShortcut('k', () => step(-1));
  useShortcut('v', () => {
    const [all, card] = [cards(), currentCard()];
    const box = card?.querySelector<HTMLInputElement>('.viewed input');
    box?.click();
    if (card && box?.checked) requestAnimationFrame(() => goTo(all[all.indexOf(card) + 1] ?? card));
  });
  useShortcut('c', () => {
    const card = currentCard();
    const lines = [...(card?.querySelectorAll<HTMLElement>('[data-anchor]') ?? [])];
    const focused = lines.find((line) => line === document.activeElement);
    if (focused) return focused.click();
    const inView = lines.filter((line) => line.getBoundingClientRect().top > 90);
    (inView.find((line) => line.closest('.added, .removed')) ?? inView[0])?.focus();
  });
  return current;
}
