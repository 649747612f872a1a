import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pinDefinition } from '../../runtime/definition/pin.ts';
import { startRun } from '../../services/runs/start.ts';
import { absolutePath } from '../../settings/home.ts';
import { Failure } from '../../values/failure.ts';
import { shellWord } from '../../values/shell-word.ts';
import type { SuppliedValue } from '../../workflow/params/param-set.ts';
import { VARIABLE_NAME } from '../../workflow/shapes/shape.ts';
import { runInForeground } from '../foreground.ts';
import type { Invocation } from '../invocation.ts';
import { escapeControls } from '../print/safe-text.ts';
import { runOptions } from '../run-request.ts';

export function exec(call: Invocation): Promise<number> {
  const { flags, host } = call;
  const words = call.line.rest ?? [];
  if (!words[0]?.trim()) throw new Failure('command is required: reprise exec [flags] -- <command> [args]');
  const variables = flags.pairs('env');
  const badName = [...variables.keys()].find((name) => !VARIABLE_NAME.test(name));
  if (badName) throw new Failure(`--env: invalid environment variable name "${badName}"`);

  const labels = flags.pairs('worker-label');
  if (labels.size > 0 && !host.settings.queuesEnabled)
    throw new Failure('--worker-label requires queues, and queues are disabled in configuration');

  const workdir = existing(call, 'working directory', flags.text('workdir') ?? '.');
  const base = flags.text('base');
  const dotenv = flags.all('dotenv').map((path) => existing(call, 'dotenv file', path, workdir));
  const { text, values } = oneStepWorkflow(words, { workdir, dotenv, labels, shell: flags.text('shell') });
  const name = flags.text('name') ?? `exec-${basename(words[0]).replace(/[^\w.-]/g, '-')}`.slice(0, 40);
  const baseConfig = base && existing(call, 'base config', base);
  const loaded = pinDefinition(join(workdir, 'exec.yaml'), host, { name, text, baseConfig });
  const request = { ...runOptions(call), loaded, params: { values }, variables: Object.fromEntries(variables) };
  return runInForeground(call, (engine) => startRun(engine, request));
}

function existing({ host }: Invocation, what: string, written: string, base = host.cwd): string {
  const path = absolutePath(written, host.variables, base);
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat) throw new Failure(`${what} ${path} does not exist`);
  if (stat.isDirectory() === what.endsWith('directory')) return path;
  throw new Failure(`${what} ${path} is ${stat.isDirectory() ? '' : 'not '}a directory`);
}

interface ExecOptions {
  readonly workdir: string;
  readonly dotenv: readonly string[];
  readonly labels: ReadonlyMap<string, string>;
  readonly shell?: string;
}

function oneStepWorkflow(
  words: readonly string[],
  { workdir, dotenv, labels, shell }: ExecOptions,
): { text: string; values: SuppliedValue[] } {
  const values: { name: string; value: string }[] = [];
  // What could be read as a reference goes in as a param, since inserted text is never scanned again.
  const literal = (value: string): string => {
    if (!/[$\r\n]/.test(value)) return value;
    const name = `literal${values.length + 1}`;
    values.push({ name, value });
    return `\${params.${name}}`;
  };
  const [command = '', ...args] = words.map(literal);
  const body = shell
    ? { run: [command, ...args].map(shellWord).join(' '), with: { shell } }
    : { action: 'exec', with: { command, args } };
  const workflow = {
    working_dir: literal(workdir),
    dotenv: dotenv.map(literal),
    worker_selector: labels.size > 0 ? Object.fromEntries(labels) : undefined,
    params: values.map(({ name }) => ({ name, type: 'string' })),
    steps: [{ name: 'main', ...body }],
  };
  return { text: escapeControls(JSON.stringify(workflow, undefined, 2)), values };
}
