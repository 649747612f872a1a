import { byteLength } from '../../../values/text.ts';
import { IDENTIFIER } from '../../shapes/shape.ts';
import type { Field } from '../../source/field.ts';
import type { ExpandedStep, LoadContext } from '../load-context.ts';

const MAX_ID_BYTES = 40;
const MAX_NAME_BYTES = 255;
const RESERVED_IDS = ['env', 'params', 'args', 'stdout', 'stderr', 'output', 'outputs'];
const RESERVED_BY_AGENTS = ['__agent__', 'ask_user'];

/** The names and ids of one graph's steps. The maps give indexes into `names`. */
export interface StepIndex {
  readonly names: readonly string[];
  readonly byName: ReadonlyMap<string, number>;
  readonly byId: ReadonlyMap<string, number>;
}

export function indexOf({ byName, byId }: StepIndex, nameOrId: string): number | undefined {
  return byName.get(nameOrId) ?? byId.get(nameOrId);
}

export function indexSteps(expandedSteps: readonly ExpandedStep[], context: LoadContext): StepIndex {
  const byId = new Map<string, number>();
  const byName = new Map<string, number>();
  for (const [index, { field }] of expandedSteps.entries()) {
    const id = field.trimmed('id');
    if (id === undefined) continue;
    checkId(id, field.at('id'));
    checkFree(id, field.at('id'), context);
    if (byId.has(id)) field.at('id').error(`duplicate step ID: ${id}`);
    else byId.set(id, index);
  }
  for (const [index, { field }] of expandedSteps.entries()) {
    const name = field.trimmed('name');
    if (name === undefined) continue;
    const location = field.at('name');
    if (name !== field.trimmed('id')) checkFree(name, location, context);
    if (byteLength(name) > MAX_NAME_BYTES) location.error(`step name must be at most ${MAX_NAME_BYTES} characters`);
    if (byName.has(name)) location.error(`step name must be unique: "${name}" is already taken`);
    else if ((byId.get(name) ?? index) !== index) {
      expandedSteps[byId.get(name) ?? 0]?.field.at('id').error(`step ID '${name}' conflicts with another step's name`);
      location.error(`step name '${name}' conflicts with another step's ID`);
    }
    if (!byName.has(name)) byName.set(name, index);
  }
  const isTaken = (name: string): boolean => byName.has(name) || byId.has(name) || Boolean(context.isVisible?.(name));
  const lastNumber = new Map<string, number>();
  const names = expandedSteps.map(({ field, prefix }, index) => {
    let name = field.trimmed('name') ?? field.trimmed('id');
    for (let n = Math.max(index, lastNumber.get(prefix) ?? 0) + 1; name === undefined; n++) {
      lastNumber.set(prefix, n);
      if (!isTaken(`${prefix}_${n}`)) name = `${prefix}_${n}`;
    }
    if (!byName.has(name)) byName.set(name, index);
    return name;
  });
  return { names, byName, byId };
}

export function checkId(id: string, field: Field): void {
  if (!IDENTIFIER.test(id)) {
    field.error(`invalid step ID format "${id}": use a letter, then letters, digits and underscores`);
  }
  if (id.length > MAX_ID_BYTES) field.error(`step ID must be at most ${MAX_ID_BYTES} characters`);
  if (RESERVED_IDS.includes(id.toLowerCase())) field.error(`step ID '${id}' is a reserved word`);
}

function checkFree(name: string, field: Field, { type, isVisible }: LoadContext): void {
  if (type === 'agent' && RESERVED_BY_AGENTS.includes(name)) field.error(`"${name}" is reserved by type: agent`);
  if (isVisible?.(name)) field.error(`foreach body step "${name}" collides with a visible step`);
}
