const { readFileSync } = require('node:fs');

/** The most memory that this process has held. On Linux, `maxRSS` also counts what its parent held when it forked. */
module.exports = function peakKilobytes() {
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS;
  return Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync('/proc/self/status', 'utf8'))[1]);
};
