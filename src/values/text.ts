/** The length of `text` in UTF-8 bytes. */
export function byteLength(text = ''): number {
  return new TextEncoder().encode(text).length;
}

/** Escapes text for an HTML element or a quoted attribute. */
export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The first of the names, and how many are left out: `a, b and 3 more`. */
export function listFirst(names: readonly string[], limit: number): string {
  return names.slice(0, limit).join(', ') + (names.length > limit ? ` and ${names.length - limit} more` : '');
}
