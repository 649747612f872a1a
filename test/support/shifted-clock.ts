import { renameSync } from 'node:fs';

/**
 * Gives every Reprise process of the sandbox a wall clock that the test can set forward. Timers do not notice, which is
 * how it is after a laptop has slept.
 */
export function shiftedClock(box) {
  const file = box.write('clock-shift', '0');
  const preload = `const { readFileSync } = require('node:fs');
const { now } = Date;
Date.now = () => now() + Number(readFileSync(${JSON.stringify(file)}, 'utf8'));`;
  box.env.NODE_OPTIONS = `--require ${box.write('clock.cjs', preload)}`;
  let shift = 0;
  return {
    now: () => Date.now() + shift,
    advance(ms) {
      shift += ms;
      renameSync(box.write('clock-shift.new', String(shift)), file);
    },
  };
}
