import type { AgentFact } from './facts.ts';
import { type Bounds, bounded } from './limits.ts';
import { cutToBytes } from './truncate.ts';

/** A reason may quote a model's words, and is repeated for every call of a batch. */
const MAX_REASON_BYTES = 8192;
const MAX_NAME_BYTES = 200;

/** For a call that is malformed or unknown, or did not pass its check. `detail` is for the model alone. */
export function rejected(reason: string, bounds: Bounds, detail = ''): AgentFact {
  return { type: 'agent.rejected', ...refusal(reason, bounds, detail) };
}

/** For a call that is well formed, but asks for what cannot be had. */
export function declined(reason: string, bounds: Bounds): AgentFact {
  return { type: 'agent.declined', ...refusal(reason, bounds, '') };
}

/** A name that a model made up. */
export function quoted(name: string, { mask }: Bounds): string {
  return `"${cutToBytes(mask(name), MAX_NAME_BYTES)}"`;
}

function refusal(whole: string, bounds: Bounds, detail: string): { reason: string; result: string } {
  const reason = cutToBytes(bounds.mask(whole), MAX_REASON_BYTES);
  return { reason, result: bounded(`Error: ${reason}${detail && `\n${detail}`}`, bounds) };
}
