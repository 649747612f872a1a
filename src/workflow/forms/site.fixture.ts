import type { Site } from '../site.ts';

/** A site that collects its errors as `path: message`. */
export function recordingSite(path: string, errors: string[] = []): Site & { errors: string[] } {
  const at = (...segments) =>
    recordingSite(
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
