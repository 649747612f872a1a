import { findReferences } from '../../values/references.ts';
import type { ActionCatalog } from '../action-spec.ts';
import type { Field } from '../source/field.ts';
import type { LoadedStep } from '../steps/loading.ts';
import { type ResolvedText, stepTexts } from '../steps/resolved-texts.ts';
import type { Identities } from './identity.ts';
import type { AncestryQuestion } from './order.ts';

/** `step` reads an output of `ancestor`. */
export interface OutputRead extends AncestryQuestion {
  readonly field: Field;
  readonly path: string;
}

/** The first place at which each step reads each other step's named outputs. */
export function outputReads(steps: readonly LoadedStep[], { byId }: Identities, catalog: ActionCatalog): OutputRead[] {
  const textsOf = (loaded: LoadedStep): ResolvedText[] => [
    ...stepTexts(loaded, catalog),
    ...loaded.inner.flatMap(textsOf),
  ];
  if (steps.length < 2) return [];
  return steps.flatMap((loaded, step) => {
    const reads = new Map<number, OutputRead>();
    for (const { text, field, path, infersNothing } of textsOf(loaded)) {
      if (infersNothing || !text.includes('${steps.')) continue;
      for (const reference of findReferences(text)) {
        const ancestor = reference.path[0] === 'steps' ? byId.get(reference.path[1] ?? '') : undefined;
        if (ancestor === undefined || ancestor === step || reads.has(ancestor)) continue;
        reads.set(ancestor, { ancestor, step, field, path: path ?? field.path });
      }
    }
    return [...reads.values()];
  });
}
