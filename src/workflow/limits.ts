/** Size limits for a workflow file. Each is far above real use, and bounds the time and memory of a load. */
export const LIMITS = {
  'file size': { max: 16 * 1024 * 1024, unit: 'characters' },
  nesting: { max: 100, unit: 'levels' },
  'alias expansion': { max: 64 * 1024 * 1024, unit: 'characters' },
  'custom action expansion': { max: 64 * 1024 * 1024, unit: 'characters' },
  'custom action depth': { max: 32, unit: 'nested calls' },
  'defaults expansion': { max: 64 * 1024 * 1024, unit: 'characters' },
  'consts expansion': { max: 16 * 1024 * 1024, unit: 'characters' },
  'env expansion': { max: 16 * 1024 * 1024, unit: 'characters' },
  'chain edges': { max: 2_000_000, unit: 'edges between groups' },
  documents: { max: 1000, unit: 'documents' },
  steps: { max: 100_000, unit: 'steps' },
  problems: { max: 100, unit: 'problems; fix these to see the rest' },
} as const;

export type LimitName = keyof typeof LIMITS;

export function limitMessage(name: LimitName): string {
  return `exceeds the "${name}" limit of ${LIMITS[name].max} ${LIMITS[name].unit}`;
}
