import { closeSync } from 'node:fs';
import type { Variables } from '../../values/scope.ts';
import { OutputSink, type StreamOutcome, type StreamPlan } from '../output-sink.ts';
import type { Pipes } from './pipes.ts';

/** How long a stream may stay open after its command has exited before the rest counts as background output. */
const LINGER_MS = 100;

export interface Stream {
  readonly writeFd: number | 'ignore';
  finish(options?: { takesBackCopies?: boolean }): Promise<StreamOutcome>;
}

export function openStream(plan: StreamPlan, secrets: Variables, pipes: Pipes): Stream {
  if (!plan.log && plan.captureLimit === undefined) {
    return { writeFd: 'ignore', finish: async () => ({ tail: '', overflowed: false }) };
  }
  const sink = new OutputSink(plan, secrets);
  const { reader, writeFd } = pipes.open();
  reader.on('data', (chunk: Buffer) => sink.write(chunk));
  const ended = new Promise<void>((resolve) => {
    const end = (): void => {
      sink.end();
      resolve();
    };
    reader.on('end', end).on('error', end);
  });
  return {
    writeFd,
    async finish(options): Promise<StreamOutcome> {
      closeSync(writeFd);
      await new Promise<void>((resolve) => {
        // The immediate follows a round of reads, so what is in the pipe is never left behind, however busy we were.
        const timer = setTimeout(() => setImmediate(resolve), LINGER_MS);
        void ended.then(() => {
          clearTimeout(timer);
          resolve();
        });
      });
      const outcome = sink.finish(options);
      void ended.then(() => sink.close());
      return outcome;
    },
  };
}

/** Two streams with nothing to tell them apart share a pipe, which keeps their lines in order. */
export function canShare(stdout: StreamPlan, stderr: StreamPlan): boolean {
  const isPlain = ({ copies, captureLimit }: StreamPlan): boolean => copies.length === 0 && captureLimit === undefined;
  return stdout.log === stderr.log && isPlain(stdout) && isPlain(stderr);
}
