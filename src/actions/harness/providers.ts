import type { JsonObject } from '../../values/json.ts';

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
  readonly install?: string;
  /** Present for an entry of `harnesses`, whose keys become flags as they are written. */
  readonly custom?: { readonly dashes: '-' | '--'; readonly optionFlags: ReadonlyMap<string, string> };
}

const npm = 'npm install -g';

export const builtInProviders: Readonly<Record<string, Provider>> = {
  aider: { binary: 'aider', promptFlag: '--message', foldsStdin: true, install: 'pipx install aider-chat' },
  amp: { binary: 'amp', promptFlag: '-x', readsPrompt: ['-x'] },
  claude: { binary: 'claude', prefix: ['-p'], readsPrompt: [], install: `${npm} @anthropic-ai/claude-code` },
  cline: { binary: 'cline', promptPosition: 'after_flags' },
  codex: {
    binary: 'codex',
    prefix: ['exec'],
    readsPrompt: ['-'],
    defaults: { 'skip-git-repo-check': true },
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
