import type { FlagSpec } from './parse/command-spec.ts';

export const commonFlags: readonly FlagSpec[] = [
  { name: 'config', short: 'c', value: 'file', help: 'the config file to read' },
  { name: 'dagu-home', value: 'dir', help: 'the home directory for this call' },
  { name: 'quiet', short: 'q', help: 'print no log lines and no summary of the run' },
  { name: 'context', value: 'name' },
];

export const json: FlagSpec = { name: 'json', help: 'print JSON' };
export const rename: FlagSpec = { name: 'name', short: 'N', value: 'name', help: "replace the workflow's name" };
export const params: FlagSpec = { name: 'params', short: 'p', value: 'text', help: 'name=value words, or JSON' };
export const newId: FlagSpec = { name: 'run-id', short: 'r', value: 'id', help: "the new run's id" };
export const runId: FlagSpec = {
  name: 'run-id',
  short: 'r',
  value: 'id',
  help: 'the run, unless the argument is name:id',
  required: true,
  followsName: true,
};
export const idOrLatest: FlagSpec = {
  ...runId,
  help: 'the run, unless the argument is name:id (default: the latest)',
  required: false,
};
export const childId: FlagSpec = { name: 'sub-run-id', short: 's', value: 'id', help: 'a child run of that run' };
export const recursive: FlagSpec = { name: 'recursive-output', help: 'show the steps of child runs too' };

export const newRunFlags: readonly FlagSpec[] = [
  params,
  { name: 'params-stdin', help: 'read the params from standard input' },
  newId,
  rename,
  { name: 'labels', value: 'list', help: 'more labels: key=value or key, separated by commas' },
  { name: 'tags', value: 'list' },
  { name: 'only', value: 'step', help: 'run only this step (repeatable)' },
  { name: 'default-working-dir', value: 'dir', help: 'where to work if the workflow has no working_dir' },
  { name: 'worker-label', value: 'key=value', help: 'a label that its worker must have, in place of worker_selector' },
  { name: 'trigger-type', value: 'type', help: 'what to record as the trigger (default: manual)' },
  { name: 'schedule-time', value: 'time' },
];

export const notForNewRuns = {
  profile: 'runtime profiles',
  'no-reuse': 'build steps',
  'reuse-from': 'build steps',
  'outputs-from': "way to borrow another run's outputs; use retry --step on that run",
  'output-from': "way to borrow another run's outputs; use retry --step on that run",
  ...Object.fromEntries(
    ['worker-id', 'attempt-id', 'root', 'parent', 'trigger-actor', 'source-file'].map((name) => [
      name,
      "use for the flags that Dagu's processes pass to each other",
    ]),
  ),
};

export const decisionFlags: readonly FlagSpec[] = [
  runId,
  { name: 'step', value: 'id', help: 'the step that waits', required: true },
  { name: 'expected-iteration', value: 'n', help: 'refuse unless the step is at this push-back iteration' },
  { name: 'expected-round', value: 'n', help: 'refuse unless the step has opened this many times' },
];

export const answerFlags: readonly FlagSpec[] = [
  ...decisionFlags,
  { name: 'input', value: 'key=value', help: 'one field of the form (repeatable)' },
  { name: 'inputs-json', value: 'object', help: 'the whole form, as JSON' },
];

export const candidate: FlagSpec = { name: 'candidate', value: 'n', help: 'which one of best_of, counting from 1' };

export const fromRound: FlagSpec = {
  name: 'from-round',
  value: 'n',
  help: "first put back that round's files, in a workspace",
};

export const lessonFlags: readonly FlagSpec[] = [
  { name: 'remember', value: 'text', help: 'also keep this as a lesson for later runs, in a workspace (repeatable)' },
  { name: 'remember-for', value: 'path', help: 'the file, directory or glob that the lessons are about (repeatable)' },
];
export const repository: FlagSpec = {
  name: 'repository',
  value: 'dir',
  help: 'add a repository: serve its workflows, with their schedules and webhooks (repeatable)',
};

/** What `do` and `init` would otherwise work out. */
export const doFlags: readonly FlagSpec[] = [
  { name: 'agent', value: 'name', help: 'the coding agent (default: the one that is installed)' },
  {
    name: 'best-of',
    value: 'a,b',
    help: 'several agents, each in a copy of its own; you choose among their changes',
  },
  { name: 'check', value: 'command', help: "a command that must pass (repeatable; default: the project's tests)" },
  { name: 'setup', value: 'command', help: "what makes a fresh checkout ready (default: the project's install)" },
  { name: 'critic', value: 'name', help: 'a second agent, which reads the change before you do' },
  { name: 'land', value: 'how', help: 'merge (default), push, pull_request or none' },
  { name: 'no-sandbox', help: 'run the agent and the checks outside a sandbox' },
];
