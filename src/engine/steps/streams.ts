import { closeSync, existsSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Workplace } from '../../actions/action.ts';
import { confine } from '../../actions/artifact/confine.ts';
import { resolvePath } from '../../actions/paths.ts';
import type { Launch, LaunchResult } from '../../process/launch.ts';
import { OutputSink, type StreamPlan } from '../../process/output-sink.ts';
import type { ReaderName } from '../../process/readers/table.ts';
import type { StepLogs } from '../../run/log-paths.ts';
import { logsOf } from '../../run/step-context.ts';
import { normaliseArtifactPath } from '../../values/artifact-path.ts';
import { Failure } from '../../values/failure.ts';
import { capturedStreams } from '../../values/outputs/publish.ts';
import { resolveText } from '../../values/resolve.ts';
import type { Redirect, Step } from '../../workflow/step.ts';
import type { Work } from './work.ts';

type Name = 'stdout' | 'stderr';

export type Captured = Pick<LaunchResult, 'overflowed'> & { stdout: string; stderr: string; outputFile: string | null };

/** An attempt's two streams, whether a process or the engine itself writes them. */
export class Streams {
  private readonly sinks: Partial<Record<Name, OutputSink>> = {};
  lastLaunch?: LaunchResult;

  private constructor(
    private readonly work: Work,
    readonly logs: StepLogs,
    private readonly plans: Record<Name, StreamPlan>,
    private readonly outputFile: string,
  ) {}

  static async open(work: Work, place: Workplace, outputFile: string): Promise<Streams> {
    const { state, node } = work;
    const logs = logsOf(state, node);
    if (!logs) throw new Error('an attempt has no logs');
    if (!existsSync(logs.dir)) mkdirSync(logs.dir, { recursive: true, mode: 0o700 });
    const captured = capturedStreams(node.step.output);
    const isFresh = !work.isAdopted || !(await work.hasLaunched());
    const plan = async (name: Name): Promise<StreamPlan> => ({
      log: logs[name],
      copies: await copiesOf(node.step[name], place, state.origin.places.artifactsDir, isFresh),
      captureLimit: captured[name] ? state.workflow.maxOutputSize : undefined,
    });
    return new Streams(work, logs, { stdout: await plan('stdout'), stderr: await plan('stderr') }, outputFile);
  }

  write(name: Name, chunk: string | Uint8Array): void {
    this.sink(name).write(Buffer.from(chunk));
  }

  async launch(
    launch: Launch,
    { reader, ...options }: { timeoutMs?: number; hasFallback?: boolean; reader?: ReaderName },
  ): Promise<LaunchResult> {
    for (const sink of Object.values(this.sinks)) sink.end();
    const outputFile = { path: this.outputFile, limit: this.work.state.workflow.maxOutputSize };
    const events = reader && { reader, activityLog: this.logs.activity };
    this.lastLaunch = await this.work.launch(launch, { ...this.plans, ...options, outputFile, events });
    return this.lastLaunch;
  }

  /** What the step's outputs are made from: its last process's streams, or else what the engine wrote for it. */
  close(): Captured {
    const names: Name[] = ['stdout', 'stderr'];
    const [stdout, stderr] = names.map((name) => {
      // A step has its two logs even if it wrote nothing.
      const sink = this.lastLaunch ? this.sinks[name] : this.sink(name);
      sink?.end();
      const outcome = sink?.finish();
      sink?.close();
      return outcome;
    });
    const error = stdout?.error ?? stderr?.error;
    if (error) throw new Failure(error);
    const last = this.lastLaunch;
    return {
      stdout: last?.stdout ?? stdout?.captured ?? '',
      stderr: last?.stderr ?? stderr?.captured ?? '',
      outputFile: last?.outputFile === undefined ? '' : last.outputFile,
      overflowed: last?.overflowed || stdout?.overflowed || stderr?.overflowed,
    };
  }

  private sink(name: Name): OutputSink {
    this.sinks[name] ??= new OutputSink(this.plans[name], this.work.run.journal.secrets);
    return this.sinks[name];
  }
}

/** A step that is skipped still creates the files that its streams are appended to. */
export async function touchRedirects(step: Step, place: Workplace): Promise<void> {
  for (const { path } of [step.stdout, step.stderr]) {
    if (path) closeSync(openSync(await redirectPath(path, place), 'a', 0o600));
  }
}

async function copiesOf(
  redirect: Redirect,
  place: Workplace,
  artifactsDir: string | undefined,
  isFresh: boolean,
): Promise<string[]> {
  const copies = redirect.path ? [await redirectPath(redirect.path, place)] : [];
  if (!redirect.artifact || !artifactsDir) return copies;
  const written = await resolveText(redirect.artifact, place.scope, { keepsDollarEscape: true });
  const { absolute: path } = await confine(normaliseArtifactPath(written), artifactsDir);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // Each attempt replaces the artifact, but one that is being adopted is still writing to it.
  if (isFresh) rmSync(path, { force: true });
  return [...copies, path];
}

async function redirectPath(written: string, place: Workplace): Promise<string> {
  return resolvePath(await resolveText(written, place.scope, { keepsDollarEscape: true }), place);
}
