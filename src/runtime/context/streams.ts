import { dirname } from 'node:path';
import type { ExecutionContext } from '../../actions/action.ts';
import { confine } from '../../actions/artifact/confine.ts';
import { resolvePath } from '../../actions/paths.ts';
import { refusePlantedLink } from '../../actions/planted-links.ts';
import type { Files } from '../../process/files.ts';
import type { Launch, LaunchResult } from '../../process/launch.ts';
import type { LaunchWrapper } from '../../process/launcher.ts';
import type { MeterPlan } from '../../process/metering.ts';
import { OutputSink, type StreamPlan } from '../../process/output-sink.ts';
import type { ReaderConfig } from '../../process/readers/table.ts';
import type { AttemptResult } from '../../run/events.ts';
import type { StepLogs } from '../../run/log-paths.ts';
import { logsOf } from '../../run/step-context.ts';
import { normaliseArtifactPath } from '../../values/artifact-path.ts';
import { Failure } from '../../values/failure.ts';
import { capturedStreams } from '../../values/outputs/publish.ts';
import { resolveText } from '../../values/resolve.ts';
import type { Redirect, Step } from '../../workflow/step.ts';
import { isScripted } from './script.ts';
import type { Work } from './work.ts';

/** An agent prints an event for each thing that it does, so only a hang is this quiet. */
const AGENT_IDLE_SEC = 1800;

type Name = 'stdout' | 'stderr';

export type Captured = Pick<LaunchResult, 'overflowed'> & { stdout: string; stderr: string; outputFile: string | null };

/** An attempt's two streams, whether a process or the engine itself writes them. */
export class Streams {
  private readonly sinks: Partial<Record<Name, OutputSink>> = {};
  lastLaunch?: LaunchResult;
  /** What the step's outputs are read from, in place of its stdout. */
  answer?: string;

  private constructor(
    private readonly work: Work,
    readonly logs: StepLogs,
    private readonly plans: Record<Name, StreamPlan>,
    private readonly outputFile: string,
    private readonly untrustedDirs?: readonly string[],
  ) {}

  static async open(
    work: Work,
    context: ExecutionContext,
    outputFile: string,
    logs = logsOf(work.state, work.node),
  ): Promise<Streams> {
    const { state, node } = work;
    if (!logs) throw new Error('an attempt has no logs');
    const { files } = work.run.engine;
    if (!files.exists(logs.dir)) files.makeDir(logs.dir);
    const captured = capturedStreams(node.step.output);
    const isFresh = !work.isAdopted || !(await work.hasLaunched());
    const redirect = (name: Name): Redirect =>
      isScripted(work) ? { artifact: node.step[name].artifact } : node.step[name];
    const plan = async (name: Name): Promise<StreamPlan> => ({
      log: logs[name],
      copies: await copiesOf(files, redirect(name), context, state.origin.places.artifactsDir, isFresh),
      captureLimit: captured[name] ? state.workflow.maxOutputSize : undefined,
    });
    return new Streams(
      work,
      logs,
      { stdout: await plan('stdout'), stderr: await plan('stderr') },
      outputFile,
      context.untrustedDirs,
    );
  }

  write(name: Name, chunk: string | Uint8Array): void {
    this.sink(name).write(Buffer.from(chunk));
  }

  async launch(
    launch: Launch,
    {
      reading,
      ...options
    }: {
      timeoutMs?: number;
      hasFallback?: boolean;
      reading?: ReaderConfig;
      metering?: MeterPlan;
      wrapper?: LaunchWrapper;
    },
  ): Promise<LaunchResult> {
    for (const sink of Object.values(this.sinks)) sink.end();
    this.checkCopies();
    const outputFile = { path: this.outputFile, limit: this.work.state.workflow.maxOutputSize };
    const events = reading && {
      ...reading,
      activityLog: this.logs.activity,
      timesTools: this.work.state.trace?.isSampled,
    };
    const idleTimeoutMs = (this.work.node.step.idleTimeoutSec ?? (reading ? AGENT_IDLE_SEC : 0)) * 1000 || undefined;
    this.lastLaunch = await this.work.launch(launch, { ...this.plans, ...options, idleTimeoutMs, outputFile, events });
    return this.lastLaunch;
  }

  /** Waits for the launch that an earlier engine made, without planning it again. */
  async adoptLaunch(): Promise<LaunchResult | undefined> {
    this.lastLaunch = await this.work.adoptLaunch();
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
      stdout: this.answer ?? last?.stdout ?? stdout?.captured ?? '',
      stderr: last?.stderr ?? stderr?.captured ?? '',
      outputFile: last?.outputFile === undefined ? '' : last.outputFile,
      overflowed: last?.overflowed || stdout?.overflowed || stderr?.overflowed,
    };
  }

  /** Each launch opens the copies anew, and an earlier launch of this attempt may have put a link in their place. */
  private checkCopies(): void {
    const { stdout, stderr } = this.plans;
    for (const copy of [...stdout.copies, ...stderr.copies]) refusePlantedLink(copy, this.untrustedDirs);
  }

  private sink(name: Name): OutputSink {
    if (!this.sinks[name]) this.checkCopies();
    this.sinks[name] ??= new OutputSink(this.plans[name], this.work.run.journal.secrets, this.work.run.engine.files);
    return this.sinks[name];
  }
}

/** A step that is skipped still creates the files that its streams are appended to. */
export async function touchRedirects(files: Files, step: Step, context: ExecutionContext): Promise<void> {
  for (const { path } of [step.stdout, step.stderr]) {
    if (path) files.append(await redirectPath(path, context)).close();
  }
}

async function copiesOf(
  files: Files,
  redirect: Redirect,
  context: ExecutionContext,
  artifactsDir: string | undefined,
  isFresh: boolean,
): Promise<string[]> {
  const copies = redirect.path ? [await redirectPath(redirect.path, context)] : [];
  if (!redirect.artifact || !artifactsDir) return copies;
  const written = await resolveText(redirect.artifact, context.scope, { keepsDollarEscape: true });
  const { absolute: path } = await confine(normaliseArtifactPath(written), artifactsDir);
  files.makeDir(dirname(path));
  // Each attempt replaces the artifact, but one that is being adopted is still writing to it.
  if (isFresh) files.remove(path);
  return [...copies, path];
}

async function redirectPath(written: string, context: ExecutionContext): Promise<string> {
  return resolvePath(await resolveText(written, context.scope, { keepsDollarEscape: true }), context);
}

export function sizesOf(files: Files, { stdout, stderr, activity }: StepLogs): AttemptResult['logEnds'] {
  return { stdout: files.size(stdout), stderr: files.size(stderr), activity: files.size(activity) };
}
