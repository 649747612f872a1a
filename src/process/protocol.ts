import type { Readable } from 'node:stream';
import type { StopRequest } from './end-processes.ts';
import type { Launch, LaunchResult, Remote } from './launch.ts';
import type { MeterPlan } from './metering.ts';
import type { StreamPlan } from './output-sink.ts';
import type { ReaderConfig } from './readers/table.ts';
import type { Policy } from './sandbox/policy.ts';

/** Stdout may be a coding agent's event stream. */
export interface EventPlan extends ReaderConfig {
  readonly activityLog: string;
}

/** A launch, with all that the keeper needs to see it through alone. */
export interface Order extends Launch {
  /** Unique among the keeper's launches, and the same when a later engine comes to the same point. */
  readonly key: string;
  /** The run's spools are this path, a dot and a keeper's id. Absent for a launch that belongs to no run. */
  readonly spoolStem?: string;
  /** Where the keeper notes that it has lost its engine. */
  readonly keepersDir: string;
  /** On a shared store: the launch is killed when the lease in this file ends. */
  readonly leaseFile?: string;
  /** When the sender's lease ends, on the machine's clock. From then on another engine may make this launch. */
  readonly startBy?: number;
  readonly mark: string;
  readonly secrets: readonly (readonly [name: string, value: string])[];
  readonly stdout: StreamPlan;
  readonly stderr: StreamPlan;
  readonly outputFile?: { readonly path: string; readonly limit: number };
  readonly timeoutMs?: number;
  /** The launch fails once it has printed nothing for this long. */
  readonly idleTimeoutMs?: number;
  readonly hasFallback?: boolean;
  readonly events?: EventPlan;
  readonly metering?: MeterPlan;
  /** Present if it runs in a sandbox. */
  readonly policy?: Policy;
  /** Present if it runs in a container or over SSH. */
  readonly remote?: Remote;
}

export type Request =
  | { readonly launch: Order }
  | { readonly stop: string; readonly how: StopRequest }
  /** No run of the engine's is left to adopt. The reply has this key and no result. */
  | { readonly dismiss: string };

export interface Reply {
  readonly key: string;
  readonly result?: LaunchResult;
}

export function failedLaunch(ending: LaunchResult['ending'], error: string): LaunchResult {
  return { ending, exitCode: ending === 'timed-out' ? 124 : 1, error, stdoutTail: '', stderrTail: '' };
}

/** Messages are lines of JSON. One that its sender died in the middle of is never delivered. */
export function onMessages<Message>(stream: Readable, handle: (message: Message) => void): void {
  let partial = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines) handle(JSON.parse(line));
  });
}
