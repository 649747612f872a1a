/** The start of a text, for a message. Mask it first: half a secret would no longer be recognised. */
export function excerpt(text: string, length = 200): string {
  const whole = text.trim();
  const start = (whole.split(/[\r\n]/, 1)[0] ?? '').slice(0, length);
  return start === whole ? start : `${start} ...`;
}
