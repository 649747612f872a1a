import type { Usage } from './transcript.ts';

export function addUsage(a: Usage | undefined, b: Usage | undefined): Usage {
  const sum = (key: keyof Usage): number => (a?.[key] ?? 0) + (b?.[key] ?? 0);
  return {
    promptTokens: sum('promptTokens'),
    completionTokens: sum('completionTokens'),
    totalTokens: sum('totalTokens'),
    cachedTokens: sum('cachedTokens'),
  };
}
