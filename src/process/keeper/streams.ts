import type { Variables } from '../../values/scope.ts';
import { OutputSink, type StreamOutcome, type StreamPlan } from '../output-sink.ts';
import type { EventPlan } from '../protocol.ts';
import type { AgentReport, UsageListener } from '../readers/reader.ts';
import { AgentOutput } from './agent-output.ts';
import type { Pipe, Pipes } from './pipes.ts';

/** How long a stream may stay open after its command has exited before the rest counts as background output. */
const LINGER_MS = 100;

export interface Stream {
  readonly writeFd: number | 'ignore';
  /** How many pieces of output it has carried. */
  chunks: number;
  /** Present when it carries a coding agent's events. */
  readonly agentOutput?: AgentOutput;
  /** With `hasFallback`, a launch that has failed, or whose agent says so, leaves nothing in the copies. */
  finish(ending?: { hasFallback?: boolean; hasFailed: boolean }): Promise<Finished>;
}

type Finished = StreamOutcome & { readonly agent?: AgentReport };

export function openStream(
  plan: StreamPlan,
  secrets: Variables,
  pipes: Pipes,
  events?: EventPlan,
  usage?: UsageListener,
): Stream {
  if (!plan.log && plan.captureLimit === undefined) {
    return { writeFd: 'ignore', chunks: 0, finish: async () => ({ tail: '', overflowed: false }) };
  }
  const sink = new OutputSink(plan, secrets);
  let agentOutput: AgentOutput | undefined;
  let pipe: Pipe;
  let hasEnded = false;
  let onEnd = (): void => {};
  try {
    agentOutput = events && new AgentOutput(events, sink, secrets, usage);
    pipe = pipes.open({
      data(chunk): void {
        stream.chunks += 1;
        (agentOutput ?? sink).write(chunk);
      },
      end(): void {
        agentOutput?.end();
        sink.end();
        hasEnded = true;
        onEnd();
      },
    });
  } catch (error) {
    agentOutput?.end();
    sink.close();
    throw error;
  }
  const linger = (): Promise<void> =>
    new Promise((resolve) => {
      // The immediate follows a round of reads, so what is in the pipe is never left behind, however busy we were.
      const timer = setTimeout(() => setImmediate(resolve), LINGER_MS);
      onEnd = (): void => {
        clearTimeout(timer);
        resolve();
      };
    });
  const stream: Stream = {
    writeFd: pipe.writeFd,
    chunks: 0,
    agentOutput,
    async finish(ending): Promise<Finished> {
      pipe.release();
      if (!hasEnded) await linger();
      const agent = agentOutput?.end();
      const hasFailed = ending?.hasFailed || agent?.failure !== undefined;
      const outcome = sink.finish({ takesBackCopies: ending?.hasFallback && hasFailed });
      if (hasEnded) sink.close();
      else onEnd = (): void => sink.close();
      return { ...outcome, agent };
    },
  };
  return stream;
}

/** Two streams with nothing to tell them apart share a pipe, which keeps their lines in order. */
export function canShare(stdout: StreamPlan, stderr: StreamPlan): boolean {
  const isPlain = ({ copies, captureLimit }: StreamPlan): boolean => copies.length === 0 && captureLimit === undefined;
  return stdout.log === stderr.log && isPlain(stdout) && isPlain(stderr);
}
