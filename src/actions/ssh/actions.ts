import { Failure } from '../../values/failure.ts';
import { isObject, type JsonObject } from '../../values/json.ts';
import { AS_REQUIRED, resolveJson } from '../../values/resolve.ts';
import type { SectionSpec } from '../../workflow/action-spec.ts';
import { checkKeys } from '../../workflow/problem.ts';
import type { Action } from '../action.ts';
import { defineAction } from '../define-action.ts';
import { choice, type Input, type Inputs, nonEmpty, required, text, textList } from '../inputs.ts';
import { connectionInputs, mapSchema, stepInputs } from './inputs.ts';

const shell = textList('The remote shell, with any arguments. The default is /bin/sh.');
const rootInputs: Readonly<Record<string, Input<unknown>>> = { ...connectionInputs, shell };

const runInputs = {
  ...stepInputs,
  command: required(textList('A command, a script, or a list of commands.')),
  shell,
  shell_args: textList('More arguments for the shell.'),
  working_dir: text("The remote directory. The default is the step's `working_dir`, or else the login directory."),
};

const transferInputs = {
  ...stepInputs,
  source: required(nonEmpty('The file or directory to copy.')),
  destination: required(nonEmpty('The path that the copy gets.')),
};

export type RunInputs = Inputs<typeof runInputs>;
export type TransferInputs = Inputs<typeof transferInputs>;

const section: SectionSpec = {
  get schema(): JsonObject {
    return mapSchema('The server of `run`, `ssh.run` and `sftp.*` steps.', rootInputs);
  },
  check(value, location): void {
    if (!isObject(value)) throw new Failure('ssh must be a map');
    checkKeys(value, rootInputs, location, (key) => `ssh has invalid keys: unsupported field "${key}"`);
    for (const [key, input] of Object.entries(rootInputs)) {
      try {
        if (value[key] !== undefined && value[key] !== null) (input.check ?? input.read)(value[key]);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        location.at(key).error(`ssh.${key} ${error.message}`);
      }
    }
  },
};

function namesHost(inputs: JsonObject): boolean {
  return 'host' in inputs || 'ip' in inputs;
}

/** What a step takes from the root's `ssh`. One that names a host takes nothing, so no password goes to another server. */
function inherited(inputs: JsonObject, root: JsonObject): JsonObject {
  if (namesHost(inputs)) return {};
  const replaced = 'key' in inputs || 'password' in inputs ? ['key', 'password', 'passphrase'] : [];
  return Object.fromEntries(Object.entries(root).filter(([key]) => !(key in inputs) && !replaced.includes(key)));
}

function overRoot(action: Action): Action {
  const { load, run } = action;
  return Object.assign(action, {
    unresolved: 'fail',
    load(inputs, context): JsonObject {
      const { root, location, step } = context;
      if (!namesHost(inputs) && !(isObject(root.ssh) && root.ssh.host)) {
        location.error('ssh configuration is not found: give a host in with, or in ssh at the root');
      }
      const dir = action.name === 'ssh.run' && step.working_dir;
      return { ...(dir ? { working_dir: dir } : {}), ...load(inputs, context) };
    },
    async run(inputs, attempt): ReturnType<Action['run']> {
      const { ssh } = attempt.workflow.sections;
      const defaults = await resolveJson(inherited(inputs, isObject(ssh) ? ssh : {}), attempt.scope, AS_REQUIRED);
      return run({ ...defaults, ...inputs }, attempt);
    },
  } satisfies Partial<Action>);
}

export const sshActions: readonly Action[] = [
  defineAction({
    name: 'ssh.run',
    description: 'Runs commands on another machine.',
    inputs: runInputs,
    sections: { ssh: section },
    replayable: true,
    check({ command }, { location }): void {
      if (command !== undefined && [command].flat().join('').trim() === '') location.error('with.command is required');
    },
    run: async (given, attempt) => (await import('./run-remote.ts')).runRemote(given, attempt),
  }),
  ...(['upload', 'download'] as const).map((direction) =>
    defineAction({
      name: `sftp.${direction}`,
      description: `Copies a file or a directory ${direction === 'upload' ? 'to' : 'from'} another machine.`,
      inputs: { ...transferInputs, direction: choice('It must agree with the action.', [direction]) },
      run: async (given, attempt) =>
        direction === 'upload'
          ? (await import('./upload.ts')).upload(given, attempt)
          : (await import('./download.ts')).download(given, attempt),
    }),
  ),
].map(overRoot);
