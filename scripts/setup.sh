#!/bin/sh
# Installs the dependencies unless they are all there, so that any npm script works in a fresh clone.
# With `build`, it also brings dist/ up to date, which an installation does anyway.
set -e
if ! npm ls --include=dev >/dev/null 2>&1; then
  npm ci --include=dev
elif [ "${1:-}" = build ]; then
  npm run --silent build
fi
