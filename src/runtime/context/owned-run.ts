import type { RunLaunches } from '../../process/launcher.ts';
import type { PushBackHistory } from '../../run/node.ts';
import type { Feedback } from '../../run/push-back.ts';
import type { RunState } from '../../run/state.ts';
import { Upstream } from '../../run/upstream.ts';
import type { Driver } from '../driver/driver.ts';
import type { RunEnvironment } from '../environment/environment.ts';
import type { Journal } from '../journal/journal.ts';
import type { RunLog } from '../journal/run-log.ts';
import type { SharedFiles } from './cluster.ts';
import type { Engine } from './engine.ts';
import type { Work } from './work.ts';

/** The step that called a child run. */
export interface CallingStep {
  readonly run: OwnedRun;
  readonly driver: Driver;
  /** Absent when the step is over and the child is only being stopped. */
  readonly work?: Work;
  readonly stamp?: PushBackHistory;
  readonly feedback?: Feedback;
}

/** A run, for as long as this process drives it. */
export interface OwnedRun {
  readonly engine: Engine;
  readonly journal: Journal;
  readonly environment: RunEnvironment;
  readonly log: RunLog;
  /** On a shared store. */
  readonly files?: SharedFiles;
  readonly launches: RunLaunches;
  readonly shimDir: string;
  /** The journals of children that have just come to rest, by id, which spares their steps reading them again. */
  readonly restedChildren: Map<string, Journal>;
  readonly caller?: CallingStep;
  /** The candidate of `best_of` whose copy of the workspace `environment` leads to. */
  readonly candidate?: string;
  /** Shared with every descendant: how many children have called a workflow that was already calling them. */
  readonly recursion: { calls: number };
}

const upstreams = new WeakMap<RunState, Upstream>();

export function upstreamOf(state: RunState): Upstream {
  const upstream = upstreams.get(state) ?? new Upstream(state);
  upstreams.set(state, upstream);
  return upstream;
}

/** The run, then each of its ancestors that this process drives. */
export function withParentRuns(run: OwnedRun): OwnedRun[] {
  return run.caller ? [run, ...withParentRuns(run.caller.run)] : [run];
}

/** The workflow names of the run and its ancestors, on any machine. */
export function callersOf(run: OwnedRun): string[] {
  return withParentRuns(run).flatMap(({ journal: { state } }) => [
    state.origin.name,
    ...(state.inheritance?.callers ?? []),
  ]);
}
