import { claudeReader } from './claude.ts';
import { codexReader } from './codex.ts';

export const readers = { claude: claudeReader, codex: codexReader };

export type ReaderName = keyof typeof readers;
