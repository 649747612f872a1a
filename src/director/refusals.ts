import type { AgentFact } from './facts.ts';
import { cutToBytes, maskAndTruncate, type TextLimits } from './limits.ts';

/** A reason may quote a model's words, and is repeated for every call of a batch. */
const MAX_REASON_BYTES = 8192;
const MAX_NAME_BYTES = 200;

/** For a call that is malformed or unknown, or did not pass its check. `detail` is for the model alone. */
export function rejected(reason: string, textLimits: TextLimits, detail = ''): AgentFact {
  return { type: 'agent.rejected', ...refusal(reason, textLimits, detail) };
}

/** For a call that is well formed, but asks for what cannot be had. */
export function declined(reason: string, textLimits: TextLimits): AgentFact {
  return { type: 'agent.declined', ...refusal(reason, textLimits, '') };
}

/** Quotes a name that came from the model, masked and shortened. */
export function quoted(name: string, { mask }: TextLimits): string {
  return `"${cutToBytes(mask(name), MAX_NAME_BYTES)}"`;
}

function refusal(whole: string, textLimits: TextLimits, detail: string): { reason: string; result: string } {
  const reason = cutToBytes(textLimits.mask(whole), MAX_REASON_BYTES);
  return { reason, result: maskAndTruncate(`Error: ${reason}${detail && `\n${detail}`}`, textLimits) };
}
