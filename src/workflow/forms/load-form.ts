import { isObject, type Json, type JsonObject, type Scalar } from '../../values/json.ts';
import type { FieldType, Form, FormChoice, FormField } from '../form.ts';
import { checkKeys, type SourceLocation } from '../problem.ts';
import { fieldProblem, loadConstraints, loadText, SCHEMA_LENGTH_KEYS, withoutUndefined } from './constraints.ts';
import { choiceKeys, fieldKeys, formKeys } from './form-schema.ts';
import { commonType, hasType, isFieldType, isScalar, NAME } from './scalars.ts';

/** Reports every problem at `location`, and returns what could be read of the form. */
export function loadForm(value: Json, location: SourceLocation): Form | undefined {
  if (!isObject(value)) {
    return location.error(`${/with\.(push_back\.)?form$/.exec(location.path)?.[0] ?? 'form'} must be an object schema`);
  }
  checkKeys(value, formKeys, location, (key) => `unsupported form schema field "${key}"`);
  const { type, properties = {}, required = [], additionalProperties = false } = value;
  if (type !== 'object') location.at('type').error('form type must be object');
  if (typeof additionalProperties !== 'boolean') {
    location.at('additionalProperties').error('form additionalProperties must be a boolean');
  }
  if (!isObject(properties)) return location.at('properties').error('form properties must be an object');
  return withoutUndefined({
    type: 'object',
    title: loadText(value, 'title', location, 'form'),
    description: loadText(value, 'description', location, 'form'),
    properties: loadProperties(properties, location.at('properties')),
    required: loadRequired(required, properties, location.at('required')),
    additionalProperties: additionalProperties === true,
  });
}

function loadProperties(written: JsonObject, location: SourceLocation): Record<string, FormField> {
  const fields: Record<string, FormField> = {};
  for (const [name, schema] of Object.entries(written)) {
    const field = loadField(name, schema, location.at(name));
    if (!NAME.test(name)) location.at(name).error(`form property name "${name}" must match ${NAME.source}`);
    else if (field) fields[name] = field;
  }
  return fields;
}

function loadRequired(written: Json, properties: JsonObject, location: SourceLocation): string[] | undefined {
  if (!Array.isArray(written) || !written.every((name) => typeof name === 'string')) {
    return location.error('form required must be an array of property names');
  }
  const names = new Set<string>();
  for (const [index, name] of written.entries()) {
    if (!Object.hasOwn(properties, name)) location.at(index).error(`required form property "${name}" is not declared`);
    else if (names.has(name)) location.at(index).error(`required form property "${name}" is duplicated`);
    names.add(name);
  }
  return names.size > 0 ? [...names] : undefined;
}

/** One property of a form. Its keys come in the order in which `status` shows them. */
function loadField(name: string, written: Json, location: SourceLocation): FormField | undefined {
  const subject = `form property "${name}"`;
  if (!isObject(written)) return location.error(`${subject} must be an object schema, such as {type: string}`);
  checkKeys(written, fieldKeys, location, unsupportedIn(subject));
  if (written.type === undefined && written.enum === undefined && written.oneOf === undefined) {
    return location.error(`${subject} must define type, enum, or oneOf`);
  }
  const stated = loadType(written, location, subject);
  const values = written.enum === undefined ? [] : loadEnum(written.enum, location.at('enum'), subject);
  const choices = written.oneOf === undefined ? [] : loadChoices(written.oneOf, location.at('oneOf'), subject);
  const limits = loadConstraints(written, location, subject, SCHEMA_LENGTH_KEYS);
  if (!values || !choices || (written.type !== undefined && !stated)) return undefined;

  const allowed = [...values, ...choices.map((choice) => choice.const)];
  const type = stated ?? (choices.some((choice) => choice.type === 'number') ? 'number' : commonType(allowed));
  if (!type) return location.error(`${subject} has values of different types; give them all one type`);
  const stray = allowed.find((value) => !hasType(value, type));
  if (stray !== undefined) {
    return location.error(`${subject} value ${JSON.stringify(stray)} does not match its type ${type}`);
  }

  const field: FormField = withoutUndefined({
    type,
    default: isScalar(written.default) ? written.default : undefined,
    title: loadText(written, 'title', location, subject),
    description: loadText(written, 'description', location, subject),
    enum: values.length > 0 ? values : undefined,
    oneOf: choices.length > 0 ? choices : undefined,
    ...limits,
  });
  const problem = written.default === undefined ? undefined : fieldProblem(written.default, field);
  if (problem) location.at('default').error(`${subject} default ${problem}`);
  return field;
}

function loadType({ type }: JsonObject, location: SourceLocation, subject: string): FieldType | undefined {
  if (type === undefined || isFieldType(type)) return type;
  return location.at('type').error(`${subject} type must be string, integer, number, or boolean`);
}

function loadEnum(written: Json, location: SourceLocation, subject: string): Scalar[] | undefined {
  if (!Array.isArray(written) || written.length === 0 || !written.every(isScalar)) {
    return location.error(`${subject} enum must be a non-empty array of strings, numbers, or booleans`);
  }
  return areDistinct(written, location, `${subject} enum`) ? written : undefined;
}

function loadChoices(written: Json, location: SourceLocation, subject: string): FormChoice[] | undefined {
  if (!Array.isArray(written) || written.length === 0) {
    return location.error(`${subject} oneOf must be a non-empty array`);
  }
  const choices = written.map((item, index) => loadChoice(item, location.at(index), `${subject} oneOf[${index}]`));
  if (!choices.every((choice) => choice !== undefined)) return undefined;
  const values = choices.map((choice) => choice.const);
  return areDistinct(values, location, `${subject} oneOf`) ? choices : undefined;
}

function loadChoice(written: Json, location: SourceLocation, subject: string): FormChoice | undefined {
  if (!isObject(written)) return location.error(`${subject} must be an object with a const`);
  checkKeys(written, choiceKeys, location, unsupportedIn(subject));
  if (!isScalar(written.const)) return location.error(`${subject} must define const as a string, number, or boolean`);
  const choice = withoutUndefined({
    const: written.const,
    type: loadType(written, location, subject),
    title: loadText(written, 'title', location, subject),
    description: loadText(written, 'description', location, subject),
  });
  if (choice.type && !hasType(choice.const, choice.type)) {
    return location.at('const').error(`${subject} const does not match its type ${choice.type}`);
  }
  return choice;
}

function areDistinct(values: readonly Scalar[], location: SourceLocation, subject: string): boolean {
  const seen = new Set<Scalar>();
  for (const [index, value] of values.entries()) {
    if (seen.has(value)) location.at(index).error(`${subject} contains duplicate value ${JSON.stringify(value)}`);
    seen.add(value);
  }
  return seen.size === values.length;
}

function unsupportedIn(subject: string): (key: string) => string {
  return (key) => `${subject} uses unsupported schema field "${key}"`;
}
