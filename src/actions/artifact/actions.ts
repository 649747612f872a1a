import type { Action } from '../action.ts';
import { defineAction } from '../define-action.ts';
import { listInputs, readInputs, writeInputs } from '../file/inputs.ts';
import { type Inputs, refuse, text, withDefault } from '../inputs.ts';

const list = { path: withDefault(text('The directory to list. The default is the root.'), '.'), ...listInputs };

export type ListInputs = Inputs<typeof list>;

const NEEDS_ATOMIC = 'overwrite requires atomic writes; remove atomic: false';

export const artifactActions: readonly Action[] = [
  defineAction({
    name: 'artifact.write',
    description: "Writes text to a file in the run's artifact directory.",
    operation: 'write',
    inputs: writeInputs,
    usesArtifacts: true,
    check({ overwrite, atomic }, { location }): void {
      if (overwrite === true && atomic === false) location.at('atomic').error(NEEDS_ATOMIC);
    },
    async run(inputs, attempt): Promise<void> {
      if (inputs.overwrite && !inputs.atomic) refuse(NEEDS_ATOMIC);
      await (await import('./operations.ts')).writeArtifact(inputs, attempt);
    },
  }),
  defineAction({
    name: 'artifact.read',
    description: "Prints a file of the run's artifact directory.",
    operation: 'read',
    inputs: readInputs,
    usesArtifacts: true,
    replayable: true,
    run: async (inputs, attempt) => (await import('./operations.ts')).readArtifact(inputs, attempt),
  }),
  defineAction({
    name: 'artifact.list',
    description: "Lists the run's artifacts.",
    inputs: list,
    usesArtifacts: true,
    replayable: true,
    run: async (inputs, attempt) => (await import('./operations.ts')).listArtifacts(inputs, attempt),
  }),
];
