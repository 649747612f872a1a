import { CARRY_ON_COMMAND } from '../runtime/host/host.ts';
import type { CommandEntry, CommandSpec, Run } from './parse/command-spec.ts';
import { serverCommands } from './server-commands.ts';
import {
  answerFlags,
  candidate,
  childId,
  commonFlags,
  decisionFlags,
  fromRound,
  idOrLatest,
  json,
  newId,
  newRunFlags,
  notForNewRuns,
  params,
  recursive,
  rename,
  runId,
} from './shared-flags.ts';

/** These work on a home, so each also takes the common flags. */
const homeCommands: readonly CommandEntry[] = [
  {
    name: 'do',
    summary: 'Give a task to a coding agent in this repository, review its work and land it',
    args: ['[task]'],
    flags: [
      { name: 'agent', value: 'name', help: 'the coding agent (default: the one that is installed)' },
      {
        name: 'best-of',
        value: 'a,b',
        help: 'several agents, each in a copy of its own; you choose among their changes',
      },
      { name: 'check', value: 'command', help: "a command that must pass (repeatable; default: the project's tests)" },
      { name: 'setup', value: 'command', help: "what makes a fresh checkout ready (default: the project's install)" },
      { name: 'critic', value: 'name', help: 'a second agent, which reads the change before you do' },
      { name: 'land', value: 'how', help: 'merge (default), push or none' },
      { name: 'no-sandbox', help: 'run the agent and the checks outside a sandbox' },
      newId,
      { name: 'print', help: 'print the workflow, and run nothing' },
    ],
    load: async (): Promise<Run> => (await import('./commands/do.ts')).doTask,
  },
  {
    name: 'start',
    summary: 'Run a workflow until it ends or waits for a person',
    args: ['<workflow>'],
    rest: 'parameters',
    flags: [
      ...newRunFlags,
      { name: 'from-run-id', value: 'id', help: "reuse an earlier run's definition and params" },
      recursive,
    ],
    unsupported: notForNewRuns,
    load: async (): Promise<Run> => (await import('./commands/start.ts')).start,
  },
  {
    name: 'status',
    summary: 'Show a run and its steps',
    args: ['<workflow>'],
    flags: [idOrLatest, childId, recursive, json],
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
    ],
    load: async (): Promise<Run> => (await import('./commands/logs.ts')).logs,
  },
  {
    name: 'transcript',
    summary: "Print a run's conversations with models",
    args: ['<workflow>'],
    flags: [idOrLatest, childId, { name: 'step', value: 'name', help: "only this step's" }, json],
    load: async (): Promise<Run> => (await import('./commands/transcript.ts')).transcript,
  },
  {
    name: 'history',
    summary: 'List runs, newest first',
    args: ['[workflow]'],
    flags: [
      { name: 'from', value: 'time', help: 'the earliest time, in UTC (default: 30 days ago)' },
      { name: 'to', value: 'time', help: 'the time to stop before' },
      { name: 'last', value: 'span', help: 'the past hours, days or weeks: 12h, 7d, 2w' },
      { name: 'status', value: 'list', help: 'any of these statuses, separated by commas' },
      { name: 'run-id', value: 'text', help: 'part of the run id' },
      { name: 'labels', value: 'list', help: 'all of these labels, with * and ? as wildcards and ! for not' },
      { name: 'tags', value: 'list' },
      { name: 'format', short: 'f', value: 'format', help: 'table (default), json or csv' },
      { name: 'limit', short: 'l', value: 'n', help: 'the most runs to list (default: 100, at most 1000)' },
    ],
    load: async (): Promise<Run> => (await import('./commands/history.ts')).history,
  },
  {
    name: 'spending',
    summary: 'Show what models and coding agents have cost, deleted runs included',
    flags: [{ name: 'days', value: 'n', help: 'how far back to look (default 1)' }, json],
    load: async (): Promise<Run> => (await import('./commands/spending.ts')).spending,
  },
  {
    name: 'inbox',
    summary: 'List what waits for a person, oldest first',
    flags: [json],
    load: async (): Promise<Run> => (await import('./commands/inbox.ts')).inbox,
  },
  {
    name: 'review',
    summary: 'Read the evidence for what waits, and decide it',
    args: ['[run]'],
    flags: [
      { ...idOrLatest, help: 'only this run' },
      { name: 'step', value: 'id', help: 'only this task or gate' },
    ],
    load: async (): Promise<Run> => (await import('./commands/review.ts')).review,
  },
  {
    name: 'human-task complete',
    summary: 'Complete a human task',
    args: ['<name>'],
    flags: [...answerFlags, candidate, childId],
    load: async (): Promise<Run> => (await import('./commands/decide.ts')).deciding('task', 'complete'),
  },
  {
    name: 'human-task push-back',
    summary: 'Send the work back, with feedback',
    args: ['<name>'],
    flags: [...answerFlags, candidate, fromRound, childId],
    load: async (): Promise<Run> => (await import('./commands/decide.ts')).deciding('task', 'push-back'),
  },
  {
    name: 'approval approve',
    summary: 'Let the run go on past a gate',
    args: ['<name>'],
    flags: [...answerFlags, childId],
    load: async (): Promise<Run> => (await import('./commands/decide.ts')).deciding('approval', 'complete'),
  },
  {
    name: 'approval push-back',
    summary: 'Send the work back, with feedback',
    args: ['<name>'],
    flags: [...answerFlags, fromRound, childId],
    load: async (): Promise<Run> => (await import('./commands/decide.ts')).deciding('approval', 'push-back'),
  },
  {
    name: 'approval reject',
    summary: 'End the run at a gate',
    args: ['<name>'],
    flags: [...decisionFlags, { name: 'reason', value: 'text', help: 'why' }, childId],
    load: async (): Promise<Run> => (await import('./commands/decide.ts')).deciding('approval', 'reject'),
  },
  {
    name: 'open',
    summary: "Print the path of a run's workspace, making it again if need be",
    args: ['<run>'],
    flags: [runId],
    load: async (): Promise<Run> => (await import('./commands/open.ts')).open,
  },
  {
    name: 'fork',
    summary: 'Make a run that waits at an earlier round of another, with its files',
    args: ['<run>'],
    flags: [
      { name: 'round', value: 'n', help: 'the round to go on from', required: true },
      { name: 'step', value: 'id', help: 'the task or gate, if several have such a round' },
      newId,
    ],
    load: async (): Promise<Run> => (await import('./commands/fork.ts')).fork,
  },
  {
    name: 'stop',
    summary: 'Stop a run, whether it runs or waits',
    args: ['<workflow>'],
    flags: [{ ...idOrLatest, help: 'the run (default: every live run of the workflow)' }],
    load: async (): Promise<Run> => (await import('./commands/stop.ts')).stop,
  },
  {
    name: 'tell',
    summary: 'Give a message to the coding agent that is working',
    args: ['<workflow>', '<text>'],
    flags: [idOrLatest, childId, { name: 'step', value: 'id', help: "the agent's step, if there are several" }, json],
    load: async (): Promise<Run> => (await import('./commands/tell.ts')).tell,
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
    ],
    unsupported: notForNewRuns,
    load: async (): Promise<Run> => (await import('./commands/retry.ts')).retry,
  },
  {
    name: 'restart',
    summary: 'Stop a running run, and start it afresh under a new id',
    args: ['<name>'],
    flags: [idOrLatest],
    load: async (): Promise<Run> => (await import('./commands/restart.ts')).restart,
  },
  {
    name: 'exec',
    summary: 'Run one command as a recorded run',
    rest: 'the command',
    flags: [
      rename,
      newId,
      { name: 'workdir', value: 'dir', help: 'where to run it (default: here)' },
      { name: 'shell', value: 'shell', help: 'run it through this shell' },
      { name: 'base', value: 'file', help: 'the base config to use' },
      { name: 'env', short: 'E', value: 'key=value', help: 'a variable (repeatable)' },
      { name: 'dotenv', value: 'file', help: 'a file of variables (repeatable)' },
      { name: 'worker-label', value: 'key=value', help: 'a label that the worker must have (repeatable)' },
    ],
    load: async (): Promise<Run> => (await import('./commands/exec.ts')).exec,
  },
  {
    name: 'dry',
    summary: 'Walk through a workflow without running anything',
    args: ['<workflow>'],
    rest: 'parameters',
    unsupported: notForNewRuns,
    flags: [
      params,
      rename,
      {
        name: 'format',
        short: 'f',
        value: 'format',
        help: 'text (default), or json for the checks of this host alone',
      },
    ],
    load: async (): Promise<Run> => (await import('./commands/dry.ts')).dry,
  },
  {
    name: 'validate',
    summary: 'Check a workflow file, or every one in a directory',
    args: ['<workflow-or-dir>'],
    flags: [
      { name: 'show-unresolved', help: 'also list references that get a value only in a run' },
      { name: 'default-working-dir', value: 'dir', help: 'check it as if it were started with this flag' },
    ],
    load: async (): Promise<Run> => (await import('./commands/validate.ts')).validate,
  },
  {
    name: 'enqueue',
    summary: 'Queue a run for a scheduler, and print its id',
    args: ['<workflow>'],
    rest: 'parameters',
    flags: [
      ...newRunFlags,
      { name: 'queue', short: 'u', value: 'name', help: 'the queue' },
      { name: 'after', value: 'name:id', help: 'start only once that run has succeeded' },
      { name: 'title', value: 'text', help: "the run's title in lists" },
    ],
    unsupported: notForNewRuns,
    load: async (): Promise<Run> => (await import('./commands/enqueue.ts')).enqueue,
  },
  {
    name: 'dequeue',
    summary: 'Take a run out of its queue',
    args: ['[queue-or-run]'],
    flags: [{ name: 'dag-run', short: 'd', value: 'name:id', help: 'the run (default: the head of the queue)' }],
    load: async (): Promise<Run> => (await import('./commands/dequeue.ts')).dequeue,
  },
  {
    name: 'scheduler',
    summary: 'Serve schedules, queues and deadlines until stopped',
    flags: [{ name: 'dags', short: 'd', value: 'dir', help: 'the workflows directory' }],
    load: async (): Promise<Run> => (await import('./commands/scheduler.ts')).scheduler,
  },
  {
    name: 'schedule',
    summary: "List the schedules, or show what became of one's slots",
    args: ['[workflow]'],
    flags: [json],
    load: async (): Promise<Run> => (await import('./commands/schedule.ts')).schedule,
  },
  {
    name: 'suspend',
    summary: "Turn a workflow's schedule off",
    args: ['<workflow>'],
    load: async (): Promise<Run> => (await import('./commands/suspend.ts')).suspending(true),
  },
  {
    name: 'unsuspend',
    summary: "Turn a workflow's schedule on again",
    args: ['<workflow>'],
    load: async (): Promise<Run> => (await import('./commands/suspend.ts')).suspending(false),
  },
  ...serverCommands,
  {
    name: 'cleanup',
    summary: "Delete a workflow's finished runs",
    args: ['<workflow>'],
    flags: [
      { name: 'retention-days', value: 'n', help: 'keep the runs of this many days (default: none)' },
      { name: 'dry-run', help: 'only list what would be deleted' },
      { name: 'yes', short: 'y', help: 'do not ask' },
    ],
    load: async (): Promise<Run> => (await import('./commands/cleanup.ts')).cleanup,
  },
  {
    name: 'backup',
    summary: 'Copy the store and the files of its runs to a new directory, while runs go on',
    args: ['<directory>'],
    load: async (): Promise<Run> => (await import('./commands/backup.ts')).backup,
  },
];

const otherCommands: readonly CommandEntry[] = [
  {
    name: 'schema',
    summary: 'Print the JSON Schema of workflow files (dag) or of config.yaml (config)',
    args: ['<dag|config>', '[dotted.path]'],
    load: async (): Promise<Run> => (await import('./commands/schema.ts')).schema,
  },
  {
    name: 'version',
    summary: 'Print the version',
    load: async (): Promise<Run> => (await import('./commands/version.ts')).version,
  },
  {
    name: CARRY_ON_COMMAND,
    args: ['<key>'],
    load: async (): Promise<Run> => (await import('./commands/carry-on.ts')).carryOnRun,
  },
];

/** Each command's module is loaded only when it is called. */
export const commands: readonly CommandSpec[] = [
  ...homeCommands.map(({ flags = [], ...command }) => ({ ...command, flags: [...flags, ...commonFlags] })),
  ...otherCommands,
].map((command) => ({ args: [], flags: [], ...command }));

export const groups: ReadonlyMap<string, string> = new Map([
  ['human-task', 'Complete a human task, or push it back'],
  ['approval', 'Approve, push back or reject at an approval gate'],
  ['keys', 'Make, list and revoke API keys and login links'],
  ['users', 'Manage password logins'],
]);

/** Dagu's other commands. One that is in the table above is never looked for here. */
export const unsupportedCommands: readonly string[] =
  'coordinator ls ps rm config context profile sync example license upgrade browser computer test backfill'.split(' ');
