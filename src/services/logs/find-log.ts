import { stepLogs } from '../../run/log-paths.ts';
import type { AttemptRecord, StepNode } from '../../run/node.ts';
import { findStep } from '../../run/retry.ts';
import type { RunState } from '../../run/state.ts';
import { isActive, isFinished } from '../../run/status.ts';
import { asLeft, everyNode, publicId } from '../../run/views/attempts.ts';
import { Refusal } from '../../values/failure.ts';
import { type Bytes, type RunFile, withBytes } from './run-file.ts';

export interface Log extends RunFile {
  /** It may still grow. */
  readonly isLive: boolean;
}

export interface LogChoice {
  readonly stream: 'stdout' | 'stderr' | 'activity';
  /** From 1. By default, all attempts since the step was last reset. */
  readonly attempt?: number;
}

/** A step by its node id, name or id; handlers and the steps of loop items too. */
export function findNode(state: RunState, name: string): StepNode {
  return state.nodes.get(name) ?? findStep(state, name);
}

/** As `findNode`, but also an earlier handler, or a step of a loop that has since started afresh, only to be read. */
export function findPastOrPresentNode(state: RunState, name: string): StepNode {
  const past = state.nodes.has(name) ? undefined : everyNode(state).find((node) => publicId(state, node) === name);
  return past ? asLeft(state, past) : findNode(state, name);
}

/** `number` counts from 1. */
export function findAttempt({ id, attempts }: StepNode, number: number): AttemptRecord {
  const record = attempts[number - 1];
  if (!record) throw new Refusal('not-found', `step "${id}" has no such attempt: it has had ${attempts.length}`);
  return record;
}

export function runLog({ origin: { places }, status }: RunState): Log {
  return { root: places.logDir, path: places.logFile, title: 'log file', isLive: !isFinished(status) };
}

export function stepLog({ origin }: RunState, node: StepNode, { stream, attempt }: LogChoice): Log {
  const title = `log file for step ${node.id}`;
  const record = attempt === undefined ? undefined : node.attempts[attempt - 1];
  const mark = attempt === undefined ? node.pass.logs : record?.logs;
  if (!mark) throw new Refusal('not-found', `${title} not found: it has not run${attempt ? ` ${attempt} times` : ''}`);
  const log = { root: origin.places.logDir, path: stepLogs(origin, node, mark)[stream], title };
  if (!record) return { ...log, isLive: isActive(node.status) };

  // The retries and repeats of one pass write to one file, each after the one before.
  const sharers = node.attempts.filter(({ logs }) => logs === mark);
  const before = sharers.slice(0, sharers.indexOf(record)).findLast(({ result }) => result?.logEnds);
  const end = record === sharers.at(-1) ? undefined : record.result?.logEnds?.[stream];
  return { ...log, start: before?.result?.logEnds?.[stream], end, isLive: record.endedAt === undefined };
}

/** The journal says that a step has started a moment before its log exists. */
export async function withLogBytes<T>(log: Log, use: (bytes: Bytes) => Promise<T>): Promise<T> {
  try {
    return await withBytes(log, use);
  } catch (error) {
    if (!(log.isLive && error instanceof Refusal)) throw error;
    return use({ size: 0, read: async (): Promise<Buffer> => Buffer.alloc(0) });
  }
}
