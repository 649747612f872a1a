import { readdirSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { catalog } from '../../actions/catalog.ts';
import { calledFrom } from '../../runtime/definition/entry.ts';
import { hasWorkflowExtension, isTestFile, workflowPath } from '../../runtime/definition/find-file.ts';
import { sourceOnDisk } from '../../runtime/definition/source.ts';
import type { Host } from '../../runtime/host/host.ts';
import { absolutePath } from '../../settings/home.ts';
import { Failure } from '../../values/failure.ts';
import { formatNotice } from '../../workflow/inspect/notices.ts';
import { formatInferredEdge, inspectWorkflowFile } from '../../workflow/load.ts';
import { formatProblem } from '../../workflow/problem.ts';
import type { Invocation } from '../invocation.ts';
import { print, printError } from '../print/output.ts';

interface Findings {
  readonly problems: readonly string[];
  /** The features that the file needs and Reprise lacks. */
  readonly unsupported: readonly string[];
  /** What deserves a look, but stops nothing. */
  readonly remarks: readonly string[];
}

export async function validate(call: Invocation): Promise<number> {
  const { target, host } = call;
  const file = workflowPath(target, host);
  const dir = absolutePath(target, host.variables, host.cwd);
  const isFile = statSync(file, { throwIfNoEntry: false })?.isFile();
  if (!isFile && statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return validateDirectory(call, dir);

  const { problems, remarks } = inspect(call, file);
  for (const remark of remarks) printError(remark);
  if (problems.length === 0) return 0;
  throw new Failure([`Validation failed for ${target}`, ...problems.map((problem) => `- ${problem}`)].join('\n'));
}

function validateDirectory(call: Invocation, dir: string): number {
  const files = workflowFiles(dir, call.host).sort();
  if (files.length === 0) throw new Failure(`${dir} holds no .yaml or .yml file`);
  const tally = { ok: 0, invalid: 0, unsupported: 0 };
  for (const file of files) {
    const { problems, unsupported, remarks } = inspect(call, file);
    const verdict = unsupported.length > 0 ? 'unsupported' : problems.length > 0 ? 'invalid' : 'ok';
    tally[verdict] += 1;
    print(
      `${verdict.padEnd(12)}${relative(dir, file)}${unsupported.length > 0 ? `: needs ${unsupported.join(', ')}` : ''}`,
    );
    for (const line of [...problems, ...remarks]) print(`  - ${line}`);
  }
  print(`\n${tally.ok} ok, ${tally.invalid} invalid, ${tally.unsupported} unsupported`);
  return tally.ok === files.length ? 0 : 1;
}

function workflowFiles(dir: string, host: Host): string[] {
  const { baseConfig, configFile } = host.settings.paths;
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    const path = join(dir, entry.name);
    if (entry.name.startsWith('.') || entry.name === 'node_modules' || path === baseConfig || path === configFile)
      return [];
    if (entry.isDirectory()) return workflowFiles(path, host);
    return hasWorkflowExtension(path) && !isTestFile(path) ? [path] : [];
  });
}

function inspect({ host, flags }: Invocation, path: string): Findings {
  try {
    const source = { ...sourceOnDisk(path, host), defaultWorkingDir: flags.text('default-working-dir') };
    const { problems, warnings, notices, inferred } = inspectWorkflowFile(source, catalog, calledFrom(path, host));
    return {
      problems: problems.map(formatProblem),
      unsupported: [...new Set(problems.flatMap(({ unsupported }) => unsupported ?? []))],
      remarks: [
        ...warnings.map((warning) => `Warning: ${formatProblem(warning)}`),
        ...notices.filter(({ always }) => always || flags.has('show-unresolved')).map(formatNotice),
        ...inferred.map(formatInferredEdge),
      ],
    };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { problems: [error.message], unsupported: [], remarks: [] };
  }
}
