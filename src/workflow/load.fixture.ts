import { expect, test } from 'vitest';
import { catalog } from '../actions/catalog.ts';
import { inspectWorkflowFile, loadWorkflowFile, type WorkflowSource } from './load.ts';
import { formatProblem } from './problem.ts';

type Setting = Partial<WorkflowSource> & { base?: string; files?: Record<string, string> };

export function sourceOf(text: string, { base, files = {}, ...rest }: Setting = {}): WorkflowSource {
  return {
    path: '/flows/sample.yaml',
    text,
    baseConfigPath: '/home/base.yaml',
    workflowsDir: '/flows',
    readFile: (path) => (path === '/home/base.yaml' ? base : files[path]),
    ...rest,
  };
}

export function fileOf(text: string, setting?: Setting) {
  const result = loadWorkflowFile(sourceOf(text, setting), catalog);
  if ('problems' in result) throw new Error(result.problems.map(formatProblem).join('\n'));
  return result.file;
}

export const workflowOf = (text: string, setting?: Setting) => fileOf(text, setting).entry;

export const inspect = (text: string, setting?: Setting) => inspectWorkflowFile(sourceOf(text, setting), catalog);

export function problemsOf(text: string, setting?: Setting) {
  const result = loadWorkflowFile(sourceOf(text, setting), catalog);
  return 'problems' in result ? result.problems : [];
}

export const messagesOf = (problems: readonly { message: string }[]) => problems.map((one) => one.message).join('\n');

/** A workflow of one step, from the inside of a flow map. */
export const withStep = (fields: string) => `steps:\n  - {${fields}}\n`;

/** A workflow with these root fields and one sound step. */
export const withRoot = (fields: string) => `${fields}\nsteps:\n  - {run: echo}\n`;

export const stepOf = (fields: string) => workflowOf(withStep(fields)).steps[0];

export const edgesOf = (text: string) =>
  Object.fromEntries(workflowOf(text).steps.map(({ name, depends }) => [name, depends]));

/** Each row is refused by a run and by `validate` alike, with all of its fragments. */
export function refuses(toText: (written: string) => string, rows: readonly (readonly [string, ...string[]])[]) {
  test.each(rows)('refuses %j', (written, ...fragments) => {
    expect(fragments).not.toEqual([]);
    for (const problems of [problemsOf(toText(written)), inspect(toText(written)).problems]) {
      for (const fragment of fragments) expect(messagesOf(problems)).toContain(fragment);
    }
  });
}
