import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine } from '../engine.ts';
import { hashOf } from '../ids.ts';

/** A directory in which `reprise` and `dagu` are this very engine, to go first on a step's `PATH`. */
export function shimDirectory({ host, program }: Engine): string {
  const quoted = [process.execPath, program.entry].map((path) => `'${path.replaceAll("'", "'\\''")}'`);
  const script = `#!/bin/sh\nexec ${quoted.join(' ')} "$@"\n`;
  const dir = join(host.settings.paths.data, 'bin', hashOf(script).slice(0, 12));
  for (const name of ['reprise', 'dagu']) {
    const path = join(dir, name);
    if (existsSync(path)) continue;
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.${process.pid}`, script, { mode: 0o700 });
    renameSync(`${path}.${process.pid}`, path);
  }
  return dir;
}
