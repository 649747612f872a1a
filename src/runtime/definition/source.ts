import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { Failure, hasCode, messageOf, Refusal } from '../../values/failure.ts';
import { LIMITS, limitMessage } from '../../workflow/limits.ts';
import type { WorkflowSource } from '../../workflow/load.ts';
import type { Host } from '../host/host.ts';
import { isTestFile } from './find-file.ts';
import { repositoryOfFile } from './repository.ts';

/** A workflow file as the loader takes it, with everything else that it needs read from the disk. */
export function sourceOnDisk(path: string, host: Host, text = readWorkflowText(path)): WorkflowSource {
  if (isTestFile(path))
    throw new Refusal(
      'invalid',
      `${path} is named as a test file, which \`reprise test\` (or \`dagu test\`) runs; a workflow needs another name, such as ${basename(path).replace(/\.test(?=\.ya?ml$)/, '-test')}`,
    );
  if (text === undefined) throw new Refusal('not-found', `${path}: no such file`);
  const { baseConfig, workflowDirs } = host.settings.paths;
  return {
    path,
    text,
    baseConfigPath: baseConfig,
    workflowsDir: workflowDirs[0],
    checkout: repositoryOfFile(path, host)?.checkout,
    readFile: readWorkflowText,
  };
}

export function readWorkflowText(path: string): string | undefined {
  try {
    const stat = statSync(path);
    if (stat.isDirectory()) throw new Failure('it is a directory');
    if (stat.size > LIMITS['file size'].max) throw new Failure(limitMessage('file size'));
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    const isEncoding = hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA');
    throw new Failure(`${path}: ${isEncoding ? 'the file is not UTF-8 text; save it as UTF-8' : messageOf(error)}`);
  }
}
