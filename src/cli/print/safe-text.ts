// biome-ignore-all lint/suspicious/noControlCharactersInRegex: finding them is this file's job.

const SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-~])/g;
/** With the characters that reorder text, which can make it read as something else. */
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const COLOUR = /(\x1b\[[\d;]*m)/;

/** Text that can do nothing to a terminal but appear on it. */
export function plain(text: string): string {
  return text.replace(SEQUENCE, '').replace(/\r\n?/g, '\n').replace(CONTROL, '');
}

export function oneLine(text: string): string {
  return plain(text).replace(/[\n\t]+/g, ' ');
}

/** As `plain`, but a log's colours stay. */
export function withColours(text: string): string {
  return text
    .split(COLOUR)
    .map((part, index) => (index % 2 === 1 ? part : plain(part)))
    .join('');
}

/** Spells control characters out instead of dropping them, for where nothing may be hidden from the reader. */
export function escapeControls(text: string): string {
  return text.replace(CONTROL, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
