import type { JsonObject } from '../../values/json.ts';
import { outputsOf } from '../../values/outputs/publish.ts';
import type { RunState } from '../state.ts';

/** The `output: VAR` values of a run's steps, in step order with later ones winning. */
export function runVariables(state: RunState): Record<string, string> {
  const nodes = [...state.steps.nodes.values()];
  return Object.fromEntries(nodes.flatMap(({ pass }) => Object.entries(pass.published?.variables ?? {})));
}

/** The named outputs that the steps published for the run as a whole. */
export function exportedOutputs(state: RunState): JsonObject {
  const entries = [...state.steps.nodes.values()].flatMap(({ pass: { published } }) =>
    published?.exported
      ? Object.entries(outputsOf(published)).filter(([name]) => published.exported?.includes(name))
      : [],
  );
  return Object.fromEntries(entries);
}

/** All that a run produced: its exported outputs, and each variable under its camelCase name. */
export function collectedOutputs(state: RunState): JsonObject {
  const entries = [...state.steps.nodes.values()].flatMap(({ pass: { published = {} } }) => [
    ...Object.entries(published.variables ?? {}).map(([name, value]) => [camelCase(name), value]),
    ...Object.entries(outputsOf(published)).filter(([name]) => published.exported?.includes(name)),
  ]);
  return Object.fromEntries(entries);
}

function camelCase(name: string): string {
  return name.toLowerCase().replace(/(?<=.)_+(.)/g, (_, letter: string) => letter.toUpperCase());
}
