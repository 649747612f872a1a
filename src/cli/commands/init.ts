import { join, relative } from 'node:path';
import { initRepository } from '../../services/setup/init.ts';
import { optionsOf } from '../do/options.ts';
import type { Invocation } from '../invocation.ts';
import { print } from '../print/output.ts';

const NEXT = `
Give an agent a task: reprise do "a task"`;

export async function init({ host, flags }: Invocation): Promise<void> {
  const { repository, files, notes } = await initRepository(host, '.', {
    ...optionsOf(flags),
    skill: flags.has('skill'),
  });
  for (const { path, isWritten } of files) {
    const shown = relative(host.cwd, join(repository, path));
    print(isWritten ? `Wrote ${shown}` : `Kept ${shown}, which was there already`);
  }
  for (const note of notes) print(`! ${note}`);
  print(NEXT);
}
