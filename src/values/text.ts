/** The length of `text` in UTF-8 bytes. */
export function byteLength(text = ''): number {
  return new TextEncoder().encode(text).length;
}

/** Escapes text for an HTML element or a quoted attribute. */
export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
