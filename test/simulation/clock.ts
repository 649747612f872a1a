import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';

const { setImmediate: realImmediate } = globalThis;
/** Ends a loop in which no time passes. */
const MOST_TURNS = 50_000;

/** The simulation's event loop. Time moves only from one timer to the next. */
export class Clock {
  elapsed = 0;
  /** What the wall clock shows when no time has passed. Changing it is a jump. */
  origin = 1_800_000_000_000;
  timers = [];

  after(ms, action) {
    const timer = { at: this.elapsed + Math.max(0, ms || 0), action };
    this.timers.splice(this.timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return timer;
  }

  sleep(ms) {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Whether the promise settled in time. */
  async run(promise, limitMs) {
    let isSettled = false;
    const settle = () => {
      isSettled = true;
    };
    promise.then(settle, settle);
    for (let turn = 0; ; turn++) {
      await new Promise(realImmediate);
      const timer = this.timers.shift();
      if (isSettled || !timer || timer.at > limitMs || turn > MOST_TURNS) return isSettled;
      this.elapsed = timer.at;
      timer.action?.();
    }
  }

  /** Takes the place of every timer and clock of this process. */
  install() {
    globalThis.setTimeout = (action, ms, ...args) => this.after(Math.max(1, ms), () => action(...args));
    globalThis.clearTimeout = (timer) => Object.assign(timer ?? {}, { action: undefined });
    globalThis.setImmediate = (action) => this.after(0, action);
    timers.setTimeout = (ms) => this.sleep(ms);
    Date.now = () => this.origin + this.elapsed;
    performance.now = () => this.elapsed;
    process.hrtime.bigint = () => BigInt(this.elapsed) * 1_000_000n;
    syncBuiltinESMExports();
  }
}
