// Preloaded into a process, so that a benchmark can ask what it has used.
process.on('message', () => {
  const { user, system } = process.cpuUsage();
  const peakMegabytes = require('./peak-kilobytes.cjs')() / 1024;
  process.send?.({ cpuMs: (user + system) / 1000, megabytes: process.memoryUsage.rss() / 1e6, peakMegabytes });
});
process.channel?.unref();
