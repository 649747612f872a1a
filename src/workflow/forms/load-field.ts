import { isObject, type Json, type JsonObject, type Scalar } from '../../values/json.ts';
import type { FieldType, FormChoice, FormField } from '../form.ts';
import type { Site } from '../site.ts';
import { fieldProblem } from './check-field.ts';
import { loadLimits, loadText, SCHEMA_LENGTH_KEYS, withoutUndefined } from './constraints.ts';
import { choiceKeys, fieldKeys } from './form-schema.ts';
import { commonType, hasType, isFieldType, isScalar } from './scalars.ts';

/** One property of a form. Its keys come in the order in which `status` shows them. */
export function loadField(name: string, written: Json, site: Site): FormField | undefined {
  const subject = `form property "${name}"`;
  if (!isObject(written)) return reject(site, `${subject} must be an object schema, such as {type: string}`);
  checkKeys(written, Object.keys(fieldKeys), site, subject);
  if (written.type === undefined && written.enum === undefined && written.oneOf === undefined) {
    return reject(site, `${subject} must define type, enum, or oneOf`);
  }
  const stated = loadType(written, site, subject);
  const values = written.enum === undefined ? [] : loadEnum(written.enum, site.at('enum'), subject);
  const choices = written.oneOf === undefined ? [] : loadChoices(written.oneOf, site.at('oneOf'), subject);
  const limits = loadLimits(written, site, subject, SCHEMA_LENGTH_KEYS);
  if (!values || !choices || (written.type !== undefined && !stated)) return undefined;

  const allowed = [...values, ...choices.map((choice) => choice.const)];
  const type = stated ?? (choices.some((choice) => choice.type === 'number') ? 'number' : commonType(allowed));
  if (!type) return reject(site, `${subject} has values of different types; give them all one type`);
  const stray = allowed.find((value) => !hasType(value, type));
  if (stray !== undefined) {
    return reject(site, `${subject} value ${JSON.stringify(stray)} does not match its type ${type}`);
  }

  const field: FormField = withoutUndefined({
    type,
    default: isScalar(written.default) ? written.default : undefined,
    title: loadText(written, 'title', site, subject),
    description: loadText(written, 'description', site, subject),
    enum: values.length > 0 ? values : undefined,
    oneOf: choices.length > 0 ? choices : undefined,
    ...limits,
  });
  const problem = written.default === undefined ? undefined : fieldProblem(written.default, field);
  if (problem) site.at('default').error(`${subject} default ${problem}`);
  return field;
}

function loadType({ type }: JsonObject, site: Site, subject: string): FieldType | undefined {
  if (type === undefined || isFieldType(type)) return type;
  return reject(site.at('type'), `${subject} type must be string, integer, number, or boolean`);
}

function loadEnum(written: Json, site: Site, subject: string): Scalar[] | undefined {
  if (!Array.isArray(written) || written.length === 0 || !written.every(isScalar)) {
    return reject(site, `${subject} enum must be a non-empty array of strings, numbers, or booleans`);
  }
  return areDistinct(written, site, `${subject} enum`) ? written : undefined;
}

function loadChoices(written: Json, site: Site, subject: string): FormChoice[] | undefined {
  if (!Array.isArray(written) || written.length === 0) {
    return reject(site, `${subject} oneOf must be a non-empty array`);
  }
  const choices = written.map((item, index) => loadChoice(item, site.at(index), `${subject} oneOf[${index}]`));
  if (!choices.every((choice) => choice !== undefined)) return undefined;
  const values = choices.map((choice) => choice.const);
  return areDistinct(values, site, `${subject} oneOf`) ? choices : undefined;
}

function loadChoice(written: Json, site: Site, subject: string): FormChoice | undefined {
  if (!isObject(written)) return reject(site, `${subject} must be an object with a const`);
  checkKeys(written, Object.keys(choiceKeys), site, subject);
  if (!isScalar(written.const)) return reject(site, `${subject} must define const as a string, number, or boolean`);
  const choice = withoutUndefined({
    const: written.const,
    type: loadType(written, site, subject),
    title: loadText(written, 'title', site, subject),
    description: loadText(written, 'description', site, subject),
  });
  if (choice.type && !hasType(choice.const, choice.type)) {
    return reject(site.at('const'), `${subject} const does not match its type ${choice.type}`);
  }
  return choice;
}

function areDistinct(values: readonly Scalar[], site: Site, subject: string): boolean {
  const seen = new Set<Scalar>();
  for (const [index, value] of values.entries()) {
    if (seen.has(value)) site.at(index).error(`${subject} contains duplicate value ${JSON.stringify(value)}`);
    seen.add(value);
  }
  return seen.size === values.length;
}

function checkKeys(written: JsonObject, known: readonly string[], site: Site, subject: string): void {
  for (const key of Object.keys(written)) {
    if (!known.includes(key)) site.unknownKey(key, known, `${subject} uses unsupported schema field "${key}"`);
  }
}

function reject(site: Site, message: string): undefined {
  site.error(message);
  return undefined;
}
