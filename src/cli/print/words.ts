/** `partially_succeeded` as `Partially Succeeded`. */
export function statusWords(status: string): string {
  return status.replaceAll('_', ' ').replace(/\b\w/g, (letter) => letter.toUpperCase());
}

/** `850ms`, `4.2s`, `3m 5s`, `1h 2m` */
export function fineDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.floor(ms))}ms`;
  if (ms < 60_000) return `${(Math.floor(ms / 100) / 10).toFixed(1)}s`;
  const minutes = Math.floor(ms / 60_000);
  return minutes < 60 ? `${minutes}m ${Math.floor(ms / 1000) % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** `< 1s`, `12s`, `3m5s`, `1h2m`, `2d3h` */
export function roughDuration(ms: number): string {
  if (ms < 1000) return '< 1s';
  if (ms < 60_000) return `${Math.floor(ms / 1000)}s`;
  const hours = Math.floor(ms / 3_600_000);
  return hours < 24 ? fineDuration(ms).replace(' ', '') : `${Math.floor(hours / 24)}d${hours % 24}h`;
}

export function sizeText(bytes: number): string {
  if (bytes < 1024) return `${bytes} bytes`;
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}
