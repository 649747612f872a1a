#!/bin/sh
# Installs whatever is missing, so that any npm script works in a fresh clone. With `build`, it also builds dist/.
set -e
# `npm pack` prints its result on stdout.
exec >&2
# As `prepare`, this inherits the options of the npm command that runs it, such as `npm install --global`.
export npm_config_global=false npm_config_dry_run=false

has_sqlite() {
  node --import tsx --input-type=module --eval 'await (await import("./src/store/sqlite-binding.ts")).loadSqlite()'
}

if ! { npm ls --include=dev && has_sqlite; } >/dev/null 2>&1; then
  # Every dependency ships its binaries, but for the SQLite binding of a Node older than 22.14.
  npm ci --include=dev --include=optional --ignore-scripts
  has_sqlite 2>/dev/null || { npm rebuild better-sqlite3 && has_sqlite; }
fi
if [ "${1:-}" = build ]; then
  npm run --silent build
fi
