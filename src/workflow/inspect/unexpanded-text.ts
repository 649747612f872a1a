// Warnings for references and commands in fields that never expand them.
import { scan, type Token } from '../../values/scan.ts';
import { everyStep, type LoadedDocument } from '../root/load-document.ts';
import { scheduleEntries } from '../root/schedule.ts';
import type { Field } from '../source/field.ts';
import type { LoadedStep } from '../steps/load-context.ts';
import { textsIn } from '../steps/resolved-texts.ts';

/** `*` stands for each item of a list or value of a map. Everything under a path is literal. */
const ROOT_LITERALS = ['labels', 'tags', 'group', 'queue', 'secrets.*.key', 'secrets.*.options', 'webhook'];
const STEP_LITERALS = [
  'name',
  'continue_on.output',
  'output.*.select',
  'stdout.outputs.select',
  'stdout.outputs.fields.*.select',
];

/** Prose and programs may well contain `$NAME`, so in these fields only a scoped reference is a mistake. */
const ROOT_PROSE = ['description', 'params.*.description'];
const STEP_PROSE = ['description', 'approval.prompt', 'output_schema'];
const INPUT_PROSE: Readonly<Record<string, readonly string[]>> = {
  'human.task': ['form', 'push_back.form'],
  'template.render': ['template'],
};

const COMMAND = /\$\(.*\)|^\s*`.*`\s*$/s;

export function warnOfUnexpandedText(document: LoadedDocument): void {
  const { root } = document.context;
  const literals = [
    ...fieldsAt(root, ROOT_LITERALS),
    ...scheduleEntries(root.at('schedule')).map(({ entry }) => entry.at('params')),
  ];
  for (const field of literals) warnOfReferences(field, isReference);
  for (const field of paramDefaults(root.at('params'))) {
    warnOfReferences(field, isReference, '; to compute a default, use eval');
  }
  for (const field of fieldsAt(root, ROOT_PROSE)) warnOfReferences(field, isScoped);
  for (const condition of root.at('preconditions').items()) inspectCondition(condition, 'write eval for condition');
  for (const step of everyStep(document)) inspectStep(step);
}

function inspectStep({ field, call }: LoadedStep): void {
  for (const literal of fieldsAt(field, STEP_LITERALS)) warnOfReferences(literal, isReference);
  for (const prose of fieldsAt(field, STEP_PROSE)) warnOfReferences(prose, isScoped);
  for (const condition of field.at('preconditions').items()) inspectCondition(condition, 'write eval for condition');
  inspectCondition(field.at('repeat_policy'), 'leave out expected, and give a command that exits 0 when it is met');
  if (call?.kind !== 'action') return;

  const { action, inputs } = call;
  const isLiteralFilter = action === 'jq.filter' && inputs.has('args');
  for (const prose of fieldsAt(inputs, isLiteralFilter ? ['filter'] : (INPUT_PROSE[action] ?? []))) {
    warnOfReferences(prose, isScoped);
  }
  if (action !== 'router.route') return;
  warnOfCommand(inputs.at('value'), 'run it in an earlier step, and route on its output');
  for (const [pattern, route] of inputs.at('routes').entries()) inspectPattern(route.withValue(pattern));
}

function inspectCondition(condition: Field, advice: string): void {
  const expected = condition.get('expected');
  if (!expected) return;
  warnOfCommand(condition.at('condition'), advice);
  inspectPattern(expected);
}

function inspectPattern(pattern: Field): void {
  if (!pattern.text.startsWith('num:')) warnOfReferences(pattern, isReference);
}

function warnOfCommand(field: Field, advice: string): void {
  const [command] = COMMAND.exec(field.text) ?? [];
  if (command) field.warn(`${command.trim()} is never run here: its text is what gets compared; ${advice}`);
}

function warnOfReferences(owner: Field, isMistake: (token: Token, text: string) => boolean, advice = ''): void {
  for (const { text, field } of textsIn(owner)) {
    const token = scan(text).find((each) => !each.escaped && isMistake(each, text));
    if (!token) continue;
    field.warn(`${text.slice(token.start, token.end)} stays as written: this field takes no references${advice}`);
  }
}

function isScoped({ kind }: Token): boolean {
  return kind === 'scoped';
}

/** Without braces, only a name in capitals is taken for a variable. */
function isReference(token: Token, text: string): boolean {
  if (token.kind === 'variable') return text[token.start + 1] === '{' || /^[A-Z][A-Z\d_]+$/.test(token.name);
  return token.kind !== 'dollar';
}

function paramDefaults(params: Field): Field[] {
  if (params.has('schema') || params.has('properties')) return fieldsAt(params, ['values', 'properties.*.default']);
  return params.items().map((item) => (Array.isArray(params.value) && item.has('name') ? item.at('default') : item));
}

function fieldsAt(owner: Field, paths: readonly string[]): Field[] {
  const partsOf = (field: Field, key: string): Field | Field[] => {
    if (key !== '*') return field.get(key) ?? [];
    return Array.isArray(field.value) ? field.items() : field.entries().map(([, part]) => part);
  };
  return paths.flatMap((path) =>
    path.split('.').reduce((fields, key) => fields.flatMap((field) => partsOf(field, key)), [owner]),
  );
}
