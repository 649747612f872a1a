import type { ReaderName } from '../../process/readers/table.ts';
import type { Unavailability } from '../../run/unavailable-agent.ts';
import type { JsonObject } from '../../values/json.ts';

/** The flag by which a CLI takes a JSON Schema for its answer. */
export interface SchemaFlag {
  readonly key: string;
  readonly dialect: 'claude' | 'openai';
  /** Its value is the path of a file, and not the schema itself. */
  readonly inFile?: boolean;
}

/** How to ask a CLI for its event stream, and what that makes possible. */
export interface EventSupport {
  readonly reader: ReaderName;
  readonly flags: JsonObject;
  /** A step that sets one of these keys has chosen its own output. With a listed value, that output is still events. */
  readonly formats: Readonly<Record<string, readonly string[]>>;
  /** The usage that its events report, for budgets. */
  readonly reports?: 'cost' | 'tokens';
  /** The flag that limits what it spends in dollars. */
  readonly costCapKey?: string;
  /** The flags that make it report each reply's whole usage, which a budget in dollars needs. */
  readonly usageFlags?: JsonObject;
  /** The flag that names a file for its usage, which its events lack. */
  readonly usageFileKey?: string;
  readonly schemaFlag?: SchemaFlag;
  /** The flags with which it takes messages on its standard input while it works. */
  readonly liveInputFlags?: JsonObject;
  readonly resume?: {
    /** It goes after the flags, with a conversation's id. Absent if the id goes through a dialogue. */
    readonly word?: string;
    /** The prompt is then its argument. */
    readonly isSubcommand?: boolean;
    /** The flag that chooses a new conversation's id, for a CLI that would not tell it before its end. */
    readonly namingKey?: string;
    /** A signal that it can catch makes it delete its whole turn from the conversation. */
    readonly forgetsWhenStopped?: boolean;
  };
}

/** Exceptions to the general rule for flags, which would otherwise drop a restriction. Keys are hyphenated. */
export interface FlagRules {
  /** Switches that take the word `true` or `false`. */
  readonly worded?: readonly string[];
  /** Switches that are on unless the CLI gets `--no-KEY`. */
  readonly negated?: readonly string[];
  /** Allow-lists, each with the argument that allows nothing. Without the flag, everything is allowed. */
  readonly allowLists?: Readonly<Record<string, string>>;
  /** Lists that go in one argument, with commas, because the CLI heeds only the last of a repeated flag. */
  readonly joined?: readonly string[];
}

/** An exit by which a CLI signals, outside its events, that it is unavailable. */
interface UnavailableExit {
  readonly code: number;
  /** For a code that other failures share. An agent's reply never goes to stderr. */
  readonly stderr?: RegExp;
  readonly reason: Unavailability['reason'];
}

export interface AgentProvider {
  readonly binary: string;
  readonly prefix?: readonly string[];
  /** The option that goes directly before the prompt. */
  readonly promptFlag?: string;
  /** Before the flags by default, where no flag that takes a list can swallow it. */
  readonly promptPosition?: 'after_flags';
  /** The arguments that replace the prompt when it goes through standard input. Absent if the CLI cannot do that. */
  readonly readsPrompt?: readonly string[];
  /** The prompt always goes through standard input. */
  readonly readsPromptOnly?: boolean;
  /** It reads an argument without white space as a subcommand, so a prompt of one word gets a line end. */
  readonly refusesOneWord?: boolean;
  /** `with.stdin` is appended to the prompt, because the CLI would not read it. */
  readonly foldsStdin?: boolean;
  readonly defaults?: JsonObject;
  /** For a default flag, the other keys that take its place when the step sets them. */
  readonly replacedBy?: Readonly<Record<string, readonly string[]>>;
  readonly flagRules?: FlagRules;
  /** The flag that allows one command, as `tool(command)`. Absent if the CLI needs none, or none is known. */
  readonly allowsCommand?: { readonly key: string; readonly tool: string };
  /** The flag that lets it write in one more directory. */
  readonly writableDirKey?: string;
  readonly events?: EventSupport;
  readonly unavailableExits?: readonly UnavailableExit[];
  readonly install?: string;
  /** The built-in provider that an entry of `harnesses` wraps. */
  readonly extends?: string;
  /** Present for an entry of `harnesses`, whose keys become flags as they are written. */
  readonly custom?: { readonly dashes: '-' | '--'; readonly optionFlags: ReadonlyMap<string, string> };
}
