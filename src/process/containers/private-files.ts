import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { ContainerClient } from './client.ts';

/**
 * Copies a launch's private files to a new directory of a container, where whichever user it runs as can use them.
 * Unlike a mount, a copy also reaches a container that is already running, or is on another machine.
 */
export async function copyFilesIn(
  client: ContainerClient,
  id: string,
  files: Readonly<Record<string, string>>,
  { staging, inside }: { readonly staging: string; readonly inside: string },
): Promise<void> {
  try {
    mkdirSync(staging, { recursive: true, mode: 0o700 });
    chmodSync(staging, 0o755);
    for (const [path, content] of Object.entries(files)) {
      writeFileSync(join(staging, basename(path)), content);
      chmodSync(join(staging, basename(path)), 0o777);
    }
    await client.require("copy the step's files into the container", ['cp', `${staging}/.`, `${id}:${inside}`]);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
