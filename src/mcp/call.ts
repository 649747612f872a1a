import { type Need, whyNot } from '../engine/access/needs.ts';
import type { Caller } from '../engine/access/roles.ts';
import type { Engine } from '../engine/engine.ts';
import type { ServerSettings } from '../settings/server-settings.ts';
import { Refusal } from '../values/failure.ts';

/** What a transport gives the tools. */
export interface Service {
  readonly engine: Engine;
  readonly settings: ServerSettings;
  /** Takes work that the process should not end before: a call, or a run that a call set going. */
  keep(work: { readonly rested?: Promise<void> }): void;
}

/** One request of one client. */
export interface Call extends Service {
  readonly caller: Caller;
  /** The client has cancelled the request, or has gone. */
  readonly signal: AbortSignal;
}

export function demand({ settings, caller }: Call, need: Need): void {
  const reason = whyNot(settings, caller, need);
  if (reason) throw new Refusal('forbidden', reason);
}
