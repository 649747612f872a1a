/** What a workflow file may not exceed. Each is far above real use, and keeps a load's time and memory in bounds. */
export const LIMITS = {
  'file size': { most: 16 * 1024 * 1024, unit: 'characters' },
  nesting: { most: 100, unit: 'levels' },
  'alias expansion': { most: 64 * 1024 * 1024, unit: 'characters' },
  'custom action expansion': { most: 64 * 1024 * 1024, unit: 'characters' },
  'custom action depth': { most: 32, unit: 'nested calls' },
  'defaults expansion': { most: 64 * 1024 * 1024, unit: 'characters' },
  'consts expansion': { most: 16 * 1024 * 1024, unit: 'characters' },
  'chain edges': { most: 2_000_000, unit: 'edges between groups' },
  documents: { most: 1000, unit: 'documents' },
  steps: { most: 100_000, unit: 'steps' },
  problems: { most: 100, unit: 'problems; fix these to see the rest' },
} as const;

export type LimitName = keyof typeof LIMITS;

export function limitMessage(name: LimitName): string {
  return `exceeds the "${name}" limit of ${LIMITS[name].most} ${LIMITS[name].unit}`;
}
