/** Node runs a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** `setTimeout` for any delay, infinity too. Returns how to cancel it. */
export function after(delayMs: number, action: () => void): () => void {
  if (delayMs === Number.POSITIVE_INFINITY) return () => {};
  let timer: NodeJS.Timeout;
  const wait = (left: number): void => {
    timer =
      left > LONGEST_TIMER_MS ? setTimeout(wait, LONGEST_TIMER_MS, left - LONGEST_TIMER_MS) : setTimeout(action, left);
  };
  wait(Math.max(0, delayMs));
  return () => clearTimeout(timer);
}

/** Milliseconds on a clock that every process of the machine shares, and that nobody can set. */
export function machineClock(): number {
  return Number(process.hrtime.bigint() / 1_000_000n);
}
