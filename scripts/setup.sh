#!/bin/sh
# Installs the dependencies unless they are all there, so that any npm script works in a fresh clone.
set -e
npm ls --include=dev >/dev/null 2>&1 || npm ci --include=dev
