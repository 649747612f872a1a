import { sleepOn } from '../../src/process/clock.ts';

const EPOCH = 1_800_000_000_000;

/** The simulation's event loop. Time moves only from one timer to the next. */
export class EventLoop {
  elapsed = 0;
  /** The next one is last. */
  timers = [];

  after(ms, action) {
    const timer = { at: this.elapsed + Math.max(0, ms), action };
    let index = this.timers.length;
    for (; index > 0 && this.timers[index - 1].at <= timer.at; index--) this.timers[index] = this.timers[index - 1];
    this.timers[index] = timer;
    return () => {
      timer.action = undefined;
    };
  }

  sleep(ms) {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Resolves with whether the promise settled in time. The limit on turns ends a loop in which no time passes. */
  run(promise, limits) {
    let isSettled = false;
    const settle = () => {
      isSettled = true;
    };
    promise.then(settle, settle);
    return new Promise((resolve) => {
      let turns = 0;
      // A tick that a microtask asks for comes after every other microtask, at far less cost than `setImmediate`.
      const afterMicrotasks = () => process.nextTick(turn);
      const idle = Promise.resolve();
      const turn = () => {
        let timer = this.timers.pop();
        while (timer && !timer.action) timer = this.timers.pop();
        if (isSettled || !timer || timer.at > limits.ms || ++turns > limits.turns) return resolve(isSettled);
        this.elapsed = timer.at;
        timer.action();
        idle.then(afterMicrotasks);
      };
      idle.then(afterMicrotasks);
    });
  }
}

/** One process's `Clock`. Its timers wait while the process is frozen, and never fire once it is dead. */
export class ProcessClock {
  isDead = false;
  frozenUntil = 0;

  /** `uptime` is what the machine's steady clock read at the start, which differs between machines. */
  constructor(loop, uptime) {
    Object.assign(this, { loop, uptime });
  }

  now() {
    return EPOCH + this.loop.elapsed;
  }

  steady() {
    return this.uptime + this.loop.elapsed;
  }

  after(ms, action) {
    if (ms === Number.POSITIVE_INFINITY) return () => {};
    const fire = () => {
      const pause = this.frozenUntil - this.loop.elapsed;
      if (pause > 0) cancel = this.loop.after(pause, fire);
      else if (!this.isDead) action();
    };
    let cancel = this.loop.after(ms, fire);
    return () => cancel();
  }

  sleep(ms, signal) {
    return signal ? sleepOn(this, ms, signal) : new Promise((resolve) => this.after(ms, resolve));
  }

  nextTurn() {
    return this.sleep(0);
  }
}
