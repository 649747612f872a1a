import { type RefObject, useEffect, useRef, useState } from 'react';
import { useLocation } from 'react-router';

const DOUBLE_PRESS_MS = 500;

/**
 * Gives the bar the focus when the control that had it has gone: whenever `stage` changes, and on arriving from another
 * task's decision. Returns whether that arrival, or one on the round `movedTo` that the reader did not ask for, is so
 * recent that a key could only be a double press.
 */
export function useHandover(bar: RefObject<HTMLElement | null>, stage: string, movedTo?: number): boolean {
  const followsDecision = useLocation().state?.decided !== undefined;
  const arrival = movedTo ?? (followsDecision ? 0 : undefined);
  const [settled, setSettled] = useState<number>();
  const lastStage = useRef(followsDecision ? undefined : stage);
  useEffect(() => {
    if (lastStage.current !== stage && document.activeElement === document.body) {
      bar.current?.focus({ preventScroll: true });
    }
    lastStage.current = stage;
  }, [bar, stage]);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(arrival), DOUBLE_PRESS_MS);
    return () => clearTimeout(timer);
  }, [arrival]);
  return arrival !== undefined && arrival !== settled;
}
