// Preloaded into a command, so that a benchmark can read how much memory it needed.
process.on('exit', () => require('node:fs').writeFileSync('peak', String(require('./peak-kilobytes.cjs')())));
