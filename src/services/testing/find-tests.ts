import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { listedPath } from '../../runtime/definition/directory.ts';
import { isTestFile, workflowPath } from '../../runtime/definition/find-file.ts';
import { ownRepository } from '../../runtime/definition/lookup.ts';
import { workflowsOf } from '../../runtime/definition/repository.ts';
import type { Host } from '../../runtime/host/host.ts';
import { absolutePath } from '../../settings/home.ts';
import { Failure } from '../../values/failure.ts';

/** The test files that the arguments mean, sorted. With none, those of the caller's repository or else of the home. */
export function findTestFiles(host: Host, targets: readonly string[]): string[] {
  const files =
    targets.length > 0 ? targets.flatMap((target) => testsOf(host, target)) : testsUnder(defaultDirectory(host));
  return [...new Set(files)].sort();
}

function defaultDirectory(host: Host): string {
  const repository = ownRepository(host);
  const own = repository && workflowsOf(repository);
  return own && existsSync(own) ? own : host.settings.paths.workflowDirs[0];
}

function testsOf(host: Host, target: string): string[] {
  const path = absolutePath(target, host.variables, host.cwd);
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return testsUnder(path);
  const file = fileMeantBy(host, target);
  if (isTestFile(file)) return [file];
  const tests = testFilesBeside(file).filter((each) => existsSync(each));
  if (tests.length === 0) throw new Failure(`${target} has no test file; \`reprise test --init ${target}\` writes one`);
  return tests;
}

export function fileMeantBy(host: Host, target: string): string {
  const path = workflowPath(target, host);
  const file = existsSync(path) ? path : (listedPath(host, target, ownRepository(host)) ?? listedPath(host, target));
  if (!file) throw new Failure(`${target} is no file, directory or workflow`);
  return file;
}

export function testFilesBeside(workflowFile: string): [string, string] {
  const stem = workflowFile.replace(/\.ya?ml$/, '');
  return [`${stem}.test.yaml`, `${stem}.test.yml`];
}

function testsUnder(dir: string): string[] {
  return (existsSync(dir) ? readdirSync(dir, { withFileTypes: true }) : []).flatMap((entry) => {
    const path = join(dir, entry.name);
    // Without `.reprise`, the tests of a repository would not be found from its root.
    const isHidden = (entry.name.startsWith('.') && entry.name !== '.reprise') || entry.name === 'node_modules';
    if (entry.isDirectory()) return isHidden ? [] : testsUnder(path);
    return entry.isFile() && isTestFile(path) ? [path] : [];
  });
}
