import type { ReaderName } from '../../process/readers/table.ts';
import type { JsonObject } from '../../values/json.ts';

/** How to ask a CLI for its event stream, and what that makes possible. */
export interface EventSupport {
  readonly reader: ReaderName;
  readonly flags: JsonObject;
  /** A step that sets one of these has chosen its own output. */
  readonly formatKeys: readonly string[];
  /** The flag that limits what it spends in dollars. A CLI with none reports no cost. */
  readonly costCapKey?: string;
  /** What goes after the flags, with a conversation's id, to continue it. */
  readonly resumeWord: string;
  /** The word is a subcommand, and the prompt is its argument. */
  readonly resumesBySubcommand?: boolean;
}

/** How one coding agent's CLI is started. */
export interface Provider {
  readonly binary: string;
  /** The arguments that come first. */
  readonly prefix?: readonly string[];
  /** The option that goes directly before the prompt. */
  readonly promptFlag?: string;
  /** Before the flags by default, where no flag that takes a list can swallow it. */
  readonly promptPosition?: 'after_flags';
  /** What stands in for the prompt when that goes through standard input. Absent if the CLI cannot read it there. */
  readonly readsPrompt?: readonly string[];
  /** The prompt always goes through standard input. */
  readonly readsPromptOnly?: boolean;
  /** `with.stdin` is appended to the prompt, because the CLI would not read it. */
  readonly foldsStdin?: boolean;
  readonly defaults?: JsonObject;
  readonly events?: EventSupport;
  readonly install?: string;
  /** Present for an entry of `harnesses`, whose keys become flags as they are written. */
  readonly custom?: { readonly dashes: '-' | '--'; readonly optionFlags: ReadonlyMap<string, string> };
}

const npm = 'npm install -g';

export const builtInProviders: Readonly<Record<string, Provider>> = {
  aider: { binary: 'aider', promptFlag: '--message', foldsStdin: true, install: 'pipx install aider-chat' },
  amp: { binary: 'amp', promptFlag: '-x', readsPrompt: ['-x'] },
  claude: {
    binary: 'claude',
    prefix: ['-p'],
    readsPrompt: [],
    events: {
      reader: 'claude',
      flags: { 'output-format': 'stream-json', verbose: true },
      formatKeys: ['output-format'],
      costCapKey: 'max-budget-usd',
      resumeWord: '--resume',
    },
    install: `${npm} @anthropic-ai/claude-code`,
  },
  cline: { binary: 'cline', promptPosition: 'after_flags' },
  codex: {
    binary: 'codex',
    prefix: ['exec'],
    readsPrompt: ['-'],
    defaults: { 'skip-git-repo-check': true },
    events: {
      reader: 'codex',
      flags: { json: true },
      formatKeys: ['json', 'experimental-json'],
      resumeWord: 'resume',
      resumesBySubcommand: true,
    },
    install: `${npm} @openai/codex`,
  },
  copilot: { binary: 'copilot', promptFlag: '-p', install: `${npm} @github/copilot` },
  cursor: { binary: 'cursor-agent', prefix: ['-p'], foldsStdin: true, defaults: { 'output-format': 'text' } },
  deepseek: { binary: 'dsh', prefix: ['--profile', 'headless'], promptPosition: 'after_flags', foldsStdin: true },
  droid: { binary: 'droid', prefix: ['exec'], foldsStdin: true },
  gemini: { binary: 'gemini', promptFlag: '-p', readsPrompt: [], install: `${npm} @google/gemini-cli` },
  goose: {
    binary: 'goose',
    prefix: ['run'],
    promptFlag: '--text',
    readsPrompt: ['--instructions', '-'],
    foldsStdin: true,
    defaults: { quiet: true },
  },
  kiro: { binary: 'kiro-cli', prefix: ['chat', '--no-interactive'] },
  opencode: { binary: 'opencode', prefix: ['run'], readsPrompt: [], install: `${npm} opencode-ai` },
  pi: { binary: 'pi', prefix: ['-p'] },
  qwen: { binary: 'qwen', promptFlag: '-p', readsPrompt: [], install: `${npm} @qwen-code/qwen-code` },
};
