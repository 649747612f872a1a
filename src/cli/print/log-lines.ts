import type { LogEntry } from '../../engine/engine.ts';
import type { Settings } from '../../settings/settings.ts';
import { printError } from './output.ts';
import { escapeControls, oneLine } from './safe-text.ts';

export function printLogEntry({ at, level, message, run }: LogEntry, format: Settings['logFormat']): void {
  const line = { time: new Date(at).toISOString(), level: level.toUpperCase(), msg: message, run };
  if (format === 'json') printError(escapeControls(JSON.stringify(line)));
  else printError(`${line.time} ${line.level} ${run ? `[${run}] ` : ''}${oneLine(message)}`);
}
