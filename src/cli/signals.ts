/** Calls back on SIGINT and SIGTERM, in place of their usual effect. */
export function onStopSignal(listener: (signal: string) => void): void {
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => listener(signal));
}
