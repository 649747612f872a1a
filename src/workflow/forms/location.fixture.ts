import type { SourceLocation } from '../problem.ts';

/** A location that collects its errors as `path: message`. */
export function recordingLocation(path: string, errors: string[] = []): SourceLocation & { errors: string[] } {
  const at = (...segments) =>
    recordingLocation(
      path + segments.map((part) => (typeof part === 'number' ? `[${part}]` : `.${part}`)).join(''),
      errors,
    );
  return {
    path,
    errors,
    at,
    error: (message) => void errors.push(`${path}: ${message}`),
    unknownKey: (key, _known, message) => at(key).error(message ?? 'unknown key'),
    warn: () => {},
  };
}
