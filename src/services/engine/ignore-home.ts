import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeDirs } from '../../process/make-dirs.ts';
import type { Paths } from '../../settings/settings.ts';

/** The directory for logs or artifacts may hold the user's own files too, so only the folders of runs are named. */
const RUN_FOLDERS = '/.gitignore\n/*/dag-run_*/\n';

/**
 * Keeps what Reprise writes out of any checkout that the home lies in, or that a step makes around it. Workflows and
 * settings can still be committed.
 */
export function ignoreHome({ data, logs, artifacts }: Paths): void {
  ignore(data, '*\n');
  ignore(logs, RUN_FOLDERS);
  ignore(artifacts, RUN_FOLDERS);
}

function ignore(dir: string, patterns: string): void {
  const file = join(dir, '.gitignore');
  try {
    if (existsSync(file)) return;
    makeDirs(dir, 0o700);
    writeFileSync(file, patterns, { flag: 'wx', mode: 0o600 });
  } catch {
    // Another process has just written it, or nothing else can be written there either.
  }
}
