/**
 * Characters that can make code look different from what it does: controls, a byte order mark, direction marks and
 * anything else with no width. Tabs, and the joiners and selectors within an emoji, are not among them.
 */
export const INVISIBLE_CHARACTER =
  /(?![\t\n])\p{Cc}|[\u2028\u2029]|(?!(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?)(?:\u200d|\ufe0f))\p{Default_Ignorable_Code_Point}/gu;

/** What `spellByte` writes. */
export const SPELLED_BYTE = /\ufffd<([0-9A-F]{2})>/g;

/** A byte that is not UTF-8. The replacement character alone would make any two of them read the same. */
export function spellByte(byte: number): string {
  return `\ufffd<${byte.toString(16).toUpperCase()}>`;
}

/** Converts a patch whose every line ends in CRLF or CR to LF. In any other patch, a CR is part of the change. */
export function asPatchText(text: string): string {
  return /(?<!\r)\n/.test(text) ? text : text.replaceAll(text.includes('\n') ? '\r\n' : '\r', '\n');
}
