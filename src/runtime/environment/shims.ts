import { join } from 'node:path';
import type { Files } from '../../process/files.ts';
import type { Host, Program } from '../host/host.ts';
import { hashOf } from '../host/ids.ts';

/** A directory in which `reprise` and `dagu` are this very engine, to go first on a step's `PATH`. */
export function shimDirectory(host: Host, program: Program, files: Files): string {
  const quoted = [process.execPath, program.entry].map((path) => `'${path.replaceAll("'", "'\\''")}'`);
  const script = `#!/bin/sh\nexec ${quoted.join(' ')} "$@"\n`;
  const dir = join(host.settings.paths.data, 'bin', hashOf(script).slice(0, 12));
  for (const name of ['reprise', 'dagu']) {
    const path = join(dir, name);
    if (!files.exists(path)) files.replace(path, script, { mode: 0o700, flush: false });
  }
  return dir;
}
