import type { Json } from '../../values/json.ts';
import type { Candidate } from './invocation.ts';
import { builtInProviders } from './providers.ts';
import { cliOf } from './unattended.ts';

/** A const is the author's own text. */
const OPENS_WITH_VALUE = /^\$(?!\{consts\.)/;

/** The subcommands of `claude` and `codex exec`, as their `--help` lists them. */
const SUBCOMMANDS = `accept-program agents attach auth auto-mode doctor fork gateway help import install kill logs mcp plugin
  plugins purge respawn resume review rm setup-token stop ultrareview update upgrade`;

/**
 * An agent's CLI takes `/clear the cache` for its command, `review` for its subcommand and `- a list` for an option.
 * After a space, each is text. A prompt gets that space only if a value opens it, so an author can still write a command.
 */
export function asProse(prompt: string, written: Json | undefined, candidate: Candidate): string {
  if (typeof written !== 'string' || !OPENS_WITH_VALUE.test(written)) return prompt;
  const { readsPrompt, events } = candidate.provider;
  // Any other program may need its argument exactly as it is, as with a path.
  const hasCommands = Object.hasOwn(builtInProviders, cliOf(candidate)) || events?.reader === 'acp';
  const isCommand = hasCommands && (prompt.startsWith('/') || SUBCOMMANDS.split(/\s+/).includes(prompt));
  const isOption = !readsPrompt && prompt.startsWith('-');
  return isCommand || isOption ? ` ${prompt}` : prompt;
}
