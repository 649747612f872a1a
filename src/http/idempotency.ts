import * as z from 'zod';
import { derivedId } from '../runtime/host/ids.ts';
import { type RunRow, runById } from '../services/runs/read-runs.ts';
import { AlreadyExists } from '../values/failure.ts';
import type { Call } from './route.ts';

export const idempotencyHeader = z.object({
  'Idempotency-Key': z
    .string()
    .optional()
    .describe('A request that is sent again with the same key creates nothing more.'),
});

/**
 * The id for what a request creates, if it has an `Idempotency-Key`. The same caller, key and `parts` give the same id,
 * so the store recognises a repeat on any server, and after a restart.
 */
export function repeatableId({ c, actor }: Call, ...parts: readonly unknown[]): string | undefined {
  const key = c.req.header('Idempotency-Key');
  return key ? derivedId('request', actor.id, key, ...parts) : undefined;
}

/** Makes a run with the id that the request gives or implies. A repeat gets the run that the first request made. */
export async function createRunOnce<Made>(
  call: Call<unknown, { readonly dagRunId?: string }>,
  workflow: string,
  create: (id?: string) => Promise<Made>,
  idFrom = (implied: string): string => implied,
): Promise<Made | RunRow> {
  const { engine, body } = call;
  const implied = body.dagRunId ? undefined : repeatableId(call, workflow, call.param('dagRunId'), body);
  const id = implied && idFrom(implied);
  try {
    return await create(id ?? (body.dagRunId || undefined));
  } catch (error) {
    const earlier = id && error instanceof AlreadyExists && (await runById(engine, workflow, id));
    if (earlier) return earlier;
    throw error;
  }
}
