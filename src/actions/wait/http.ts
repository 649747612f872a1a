import type { Attempt } from '../action.ts';
import { exchange, RequestFailure } from '../request/exchange.ts';
import { sleep } from '../sleep.ts';
import type { HttpInputs } from './actions.ts';

export async function waitForHttp(inputs: HttpInputs, attempt: Attempt): Promise<void> {
  let reported: string | undefined;
  for (let miss = await poll(inputs, attempt); miss; miss = await poll(inputs, attempt)) {
    if (miss !== reported) attempt.stderr(`waiting for status ${inputs.status}: ${miss}\n`);
    reported = miss;
    await sleep(inputs.poll_interval, attempt.signal);
  }
}

/** Sends one request, and says why it did not match, if it did not. That never quotes the URL or the response. */
async function poll(inputs: HttpInputs, attempt: Attempt): Promise<string | undefined> {
  try {
    const status = await exchange(
      inputs,
      { timeoutMs: inputs.request_timeout },
      attempt,
      async (reply) => reply.status,
    );
    return status === inputs.status ? undefined : `got status ${status}`;
  } catch (error) {
    if (error instanceof RequestFailure) return error.kind;
    throw error;
  }
}
