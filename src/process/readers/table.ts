import { acpReader } from './acp.ts';
import { aiderReader } from './aider.ts';
import { claudeReader } from './claude.ts';
import { clineReader } from './cline.ts';
import { codexReader } from './codex.ts';
import { copilotReader } from './copilot.ts';
import { cursorReader } from './cursor.ts';
import { geminiReader } from './gemini.ts';
import { opencodeReader } from './opencode.ts';
import { piReader } from './pi.ts';
import { qwenReader } from './qwen.ts';
import type { ReaderOptions } from './reader.ts';

export const readers = {
  acp: acpReader,
  aider: aiderReader,
  claude: claudeReader,
  cline: clineReader,
  codex: codexReader,
  copilot: copilotReader,
  cursor: cursorReader,
  gemini: geminiReader,
  opencode: opencodeReader,
  pi: piReader,
  qwen: qwenReader,
};

export type ReaderName = keyof typeof readers;

export interface ReaderConfig extends ReaderOptions {
  readonly reader: ReaderName;
  /** The step asked for the events itself. They stay its stdout, and only a failure is read from them. */
  readonly keepsEvents?: boolean;
  /** The run is traced, so the report is to have the agent's tool calls. */
  readonly timesTools?: boolean;
}
