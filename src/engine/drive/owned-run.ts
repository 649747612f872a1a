import type { Spools } from '../../process/adopt.ts';
import type { Feedback } from '../../run/feedback.ts';
import type { Stamp } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import { Upstream } from '../../run/upstream.ts';
import type { Engine } from '../engine.ts';
import type { RunEnvironment } from '../environment/environment.ts';
import type { Journal } from '../journal/journal.ts';
import type { RunLog } from '../journal/run-log.ts';
import type { OwnedFiles } from '../mirror/owned-files.ts';
import type { Work } from '../steps/work.ts';

/** The step that a child run works for. */
export interface Caller {
  readonly run: OwnedRun;
  /** Absent when the step is over and the child is only being stopped. */
  readonly work?: Work;
  readonly stamp?: Stamp;
  readonly feedback?: Feedback;
}

/** A run, for as long as this process drives it. */
export interface OwnedRun {
  readonly engine: Engine;
  readonly journal: Journal;
  readonly environment: RunEnvironment;
  readonly log: RunLog;
  /** On a shared store. */
  readonly files?: OwnedFiles;
  readonly spools: Spools;
  readonly shimDir: string;
  /** Where its commands have run since this process took it. */
  readonly usedDirs: Set<string>;
  /** The children that may be unfinished and that no attempt has in hand, by id, each with the step that started it. */
  readonly unattended: Map<string, string | undefined>;
  readonly caller?: Caller;
  /** Shared with every descendant: how many children have called a workflow that was already calling them. */
  readonly recursion: { calls: number };
}

const upstreams = new WeakMap<RunState, Upstream>();

export function upstreamOf(state: RunState): Upstream {
  const upstream = upstreams.get(state) ?? new Upstream(state);
  upstreams.set(state, upstream);
  return upstream;
}
