import type { Json } from '../../values/json.ts';
import type { ActionCatalog } from '../action-spec.ts';
import { isOwnAction } from '../shapes/inputs.ts';
import { oldStepKeys } from '../shapes/step.ts';
import type { Field } from '../source/field.ts';
import { isDaguAction } from './dagu-actions.ts';
import { executorTypes } from './old-executors.ts';
import { inputChecker, isObjectSchema } from './user-schemas.ts';

/** An entry of `actions` or `step_types`. */
export interface CustomAction {
  readonly name: string;
  readonly definition: Field;
  /** Fills the schema's defaults into the inputs, and lists what is wrong with them. */
  readonly checkInputs: (inputs: Json) => string[];
}

const ACTION_NAME = /^[A-Za-z][A-Za-z0-9_-]*(\.[A-Za-z][A-Za-z0-9_-]*)*$/;
const TYPE_NAME = /^[A-Za-z][A-Za-z0-9_-]*$/;

/** An invalid definition maps to `undefined`, so that its calls are not also reported as unknown. */
export function loadCustomActions(root: Field, catalog: ActionCatalog): Map<string, CustomAction | undefined> {
  const actions = new Map<string, CustomAction | undefined>();
  for (const section of ['step_types', 'actions']) {
    for (const [name, definition] of root.at(section).entries()) {
      const isValid = definition.passes(() => {
        if (actions.has(name)) definition.error(`duplicate custom action "${name}": it is also in step_types`);
        if (section === 'actions') checkAction(name, definition, catalog);
        else checkStepType(name, definition);
        const schema = definition.at('input_schema');
        if (!isObjectSchema(schema.object)) schema.error('input_schema must resolve to an object schema');
      });
      const checkInputs = inputChecker(definition.at('input_schema').object);
      actions.set(name, isValid ? { name, definition, checkInputs } : undefined);
    }
  }
  return actions;
}

function checkAction(name: string, definition: Field, catalog: ActionCatalog): void {
  if (!ACTION_NAME.test(name)) definition.error(`custom action names must match ${ACTION_NAME.source}`);
  else if (catalog.has(name) || isOwnAction(name) || isDaguAction(name)) {
    definition.error(`custom action "${name}" conflicts with a builtin action`);
  }
  const template = definition.at('template');
  if (template.has('run') === template.has('action'))
    template.error('template must define exactly one of run or action');
  const old = Object.keys(oldStepKeys).filter((key) => template.has(key));
  if (old.length > 0) template.error(`template contains deprecated execution keys: ${old.join(', ')}`);
}

function checkStepType(name: string, definition: Field): void {
  const types = executorTypes();
  const type = definition.at('type');
  if (!TYPE_NAME.test(name)) definition.error(`custom step type names must match ${TYPE_NAME.source}`);
  else if (types.includes(name)) definition.error(`custom step type "${name}" conflicts with a builtin action`);
  if (!types.includes(type.text.trim())) type.error(`unknown builtin step type "${type.text}"`);
  for (const key of ['type', 'run', 'action', 'foreach'].filter((refused) => definition.at('template').has(refused))) {
    definition.at('template', key).error(`template.${key} is not allowed in step_types; the definition's type is used`);
  }
}
