import type { UnavailableAgent } from '../run/unavailable-agent.ts';

/** A coding agent, with a key that is the same for all that share its usage limit. */
export interface Login {
  readonly provider: string;
  readonly login: string;
}

/** An attempt's access to what all runs know of the usage limits of logins. */
export interface Logins {
  /** Call before launching an agent. Says why it must not be launched, if its login is known to be at its limit. */
  limitOn(login: Login): Promise<UnavailableAgent | undefined>;
  /** Call after an agent has met a usage limit. Returns it with the time until which the login is left alone. */
  noteLimit(agent: UnavailableAgent & Login): Promise<UnavailableAgent>;
  noteSuccess(login: Login): Promise<void>;
}
