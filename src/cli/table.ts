import { CARRY_ON_COMMAND } from '../engine/engine.ts';
import type { CommandSpec, FlagSpec, Run } from './parse/command-spec.ts';
import { serverCommands } from './server-commands.ts';

export const commonFlags: readonly FlagSpec[] = [
  { name: 'config', short: 'c', value: 'file', help: 'the config file to read' },
  { name: 'dagu-home', value: 'dir', help: 'the home directory for this call' },
  { name: 'quiet', short: 'q', help: 'print no log lines and no summary of the run' },
  { name: 'context', value: 'name' },
];

const json: FlagSpec = { name: 'json', help: 'print JSON' };
const rename: FlagSpec = { name: 'name', short: 'N', value: 'name', help: "replace the workflow's name" };
const params: FlagSpec = { name: 'params', short: 'p', value: 'text', help: 'name=value words, or JSON' };
const newId: FlagSpec = { name: 'run-id', short: 'r', value: 'id', help: "the new run's id" };
const runId: FlagSpec = { name: 'run-id', short: 'r', value: 'id', help: 'the run', required: true };
const idOrLatest: FlagSpec = { ...runId, help: 'the run (default: the latest)', required: false };
const childId: FlagSpec = { name: 'sub-run-id', short: 's', value: 'id', help: 'a child run of that run' };
const recursive: FlagSpec = { name: 'recursive-output', help: 'show the steps of child runs too' };

const newRunFlags: readonly FlagSpec[] = [
  params,
  { name: 'params-stdin', help: 'read the params from standard input' },
  newId,
  rename,
  { name: 'labels', value: 'list', help: 'more labels: key=value or key, separated by commas' },
  { name: 'tags', value: 'list' },
  { name: 'only', value: 'step', help: 'run only this step (repeatable)' },
  { name: 'default-working-dir', value: 'dir', help: 'where to work if the workflow has no working_dir' },
  { name: 'trigger-type', value: 'type', help: 'what to record as the trigger (default: manual)' },
  { name: 'schedule-time', value: 'time' },
];

const notForNewRuns = {
  profile: 'runtime profiles',
  'no-reuse': 'build steps',
  'reuse-from': 'build steps',
  'outputs-from': "way to borrow another run's outputs; use retry --step on that run",
  'output-from': "way to borrow another run's outputs; use retry --step on that run",
  'worker-label': 'worker labels on the command line; use worker_selector',
  ...Object.fromEntries(
    ['worker-id', 'attempt-id', 'root', 'parent', 'trigger-actor', 'source-file'].map((name) => [
      name,
      "use for the flags that Dagu's processes pass to each other",
    ]),
  ),
};

const decisionFlags: readonly FlagSpec[] = [
  runId,
  { name: 'step', value: 'id', help: 'the step that waits', required: true },
  { name: 'expected-iteration', value: 'n', help: 'refuse unless the step is at this push-back iteration' },
];

const answerFlags: readonly FlagSpec[] = [
  ...decisionFlags,
  { name: 'input', value: 'key=value', help: 'one field of the form (repeatable)' },
  { name: 'inputs-json', value: 'object', help: 'the whole form, as JSON' },
];

/** Each command's module is loaded only when it is called. */
export const commands: readonly CommandSpec[] = [
  {
    name: 'start',
    summary: 'Run a workflow until it ends or waits for a person',
    args: ['<workflow>'],
    rest: 'parameters',
    flags: [
      ...newRunFlags,
      { name: 'from-run-id', value: 'id', help: "reuse an earlier run's definition and params" },
      recursive,
      ...commonFlags,
    ],
    unsupported: notForNewRuns,
    load: async (): Promise<Run> => (await import('./commands/start.ts')).start,
  },
  {
    name: 'status',
    summary: 'Show a run and its steps',
    args: ['<workflow>'],
    flags: [idOrLatest, childId, recursive, json, ...commonFlags],
    load: async (): Promise<Run> => (await import('./commands/status.ts')).status,
  },
  {
    name: 'logs',
    summary: "Print what a run's steps wrote, and what its coding agents did",
    args: ['<workflow>'],
    flags: [
      idOrLatest,
      childId,
      { name: 'step', value: 'name', help: 'only this step' },
      { name: 'follow', short: 'f', help: 'go on until the run ends or waits for a person' },
      ...commonFlags,
    ],
    load: async (): Promise<Run> => (await import('./commands/logs.ts')).logs,
  },
  {
    name: 'transcript',
    summary: "Print a run's conversations with models",
    args: ['<workflow>'],
    flags: [idOrLatest, childId, { name: 'step', value: 'name', help: "only this step's" }, json, ...commonFlags],
    load: async (): Promise<Run> => (await import('./commands/transcript.ts')).transcript,
  },
  {
    name: 'human-task complete',
    summary: 'Complete a human task',
    args: ['<name>'],
    flags: [...answerFlags, ...commonFlags],
    load: async (): Promise<Run> => (await import('./commands/decide.ts')).deciding('task', 'complete'),
  },
  {
    name: 'human-task push-back',
    summary: 'Send the work back, with feedback',
    args: ['<name>'],
    flags: [...answerFlags, ...commonFlags],
    load: async (): Promise<Run> => (await import('./commands/decide.ts')).deciding('task', 'push-back'),
  },
  {
    name: 'approval approve',
    summary: 'Let the run go on past a gate',
    args: ['<name>'],
    flags: [...answerFlags, childId, ...commonFlags],
    load: async (): Promise<Run> => (await import('./commands/decide.ts')).deciding('approval', 'complete'),
  },
  {
    name: 'approval push-back',
    summary: 'Send the work back, with feedback',
    args: ['<name>'],
    flags: [...answerFlags, childId, ...commonFlags],
    load: async (): Promise<Run> => (await import('./commands/decide.ts')).deciding('approval', 'push-back'),
  },
  {
    name: 'approval reject',
    summary: 'End the run at a gate',
    args: ['<name>'],
    flags: [...decisionFlags, { name: 'reason', value: 'text', help: 'why' }, childId, ...commonFlags],
    load: async (): Promise<Run> => (await import('./commands/decide.ts')).deciding('approval', 'reject'),
  },
  {
    name: 'stop',
    summary: 'Stop a run, whether it runs or waits',
    args: ['<workflow>'],
    flags: [{ ...idOrLatest, help: 'the run (default: every live run of the workflow)' }, ...commonFlags],
    load: async (): Promise<Run> => (await import('./commands/stop.ts')).stop,
  },
  {
    name: 'retry',
    summary: 'Rerun what failed in a run, or carry on one that was interrupted',
    args: ['<workflow>'],
    flags: [
      runId,
      { name: 'step', value: 'name', help: 'rerun only this step' },
      { name: 'downstream', help: 'with --step: and every step after it' },
      { ...childId, help: 'with --step or --budget: the child run that is meant' },
      { name: 'bypass-preconditions', help: "with --step: skip the steps' preconditions" },
      { name: 'budget', value: 'limit', help: "raise the run's budget: tokens=N or usd=N (repeatable)" },
      recursive,
      ...commonFlags,
    ],
    unsupported: notForNewRuns,
    load: async (): Promise<Run> => (await import('./commands/retry.ts')).retry,
  },
  {
    name: 'enqueue',
    summary: 'Queue a run for a scheduler, and print its id',
    args: ['<workflow>'],
    rest: 'parameters',
    flags: [...newRunFlags, { name: 'queue', short: 'u', value: 'name', help: 'the queue' }, ...commonFlags],
    unsupported: notForNewRuns,
    load: async (): Promise<Run> => (await import('./commands/enqueue.ts')).enqueue,
  },
  {
    name: 'scheduler',
    summary: 'Serve schedules, queues and deadlines until stopped',
    args: [],
    flags: [{ name: 'dags', short: 'd', value: 'dir', help: 'the workflows directory' }, ...commonFlags],
    load: async (): Promise<Run> => (await import('./commands/scheduler.ts')).scheduler,
  },
  {
    name: 'schedule',
    summary: "List the schedules, or show what became of one's slots",
    args: ['[workflow]'],
    flags: [json, ...commonFlags],
    load: async (): Promise<Run> => (await import('./commands/schedule.ts')).schedule,
  },
  {
    name: 'suspend',
    summary: "Turn a workflow's schedule off",
    args: ['<workflow>'],
    flags: commonFlags,
    load: async (): Promise<Run> => (await import('./commands/suspend.ts')).suspending(true),
  },
  {
    name: 'unsuspend',
    summary: "Turn a workflow's schedule on again",
    args: ['<workflow>'],
    flags: commonFlags,
    load: async (): Promise<Run> => (await import('./commands/suspend.ts')).suspending(false),
  },
  ...serverCommands.map((command) => ({ ...command, flags: [...command.flags, ...commonFlags] })),
  {
    name: 'version',
    summary: 'Print the version',
    args: [],
    flags: [],
    load: async (): Promise<Run> => (await import('./commands/version.ts')).version,
  },
  {
    name: CARRY_ON_COMMAND,
    args: ['<key>'],
    flags: [],
    load: async (): Promise<Run> => (await import('./commands/carry-on.ts')).carryOnRun,
  },
];

export const groups: ReadonlyMap<string, string> = new Map([
  ['human-task', 'Complete a human task, or push it back'],
  ['approval', 'Approve, push back or reject at an approval gate'],
  ['keys', 'Make, list and revoke API keys and login links'],
  ['users', 'Manage password logins'],
]);

/** Dagu's other commands. One that is in the table above is never looked for here. */
export const unsupportedCommands: readonly string[] =
  'worker coordinator ls ps rm config context profile sync example license upgrade browser computer'.split(' ');
