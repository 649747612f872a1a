import { VARIABLE_NAME } from '../shapes/shape.ts';
import type { Field } from '../source/field.ts';
import type { EnvEntry } from '../step.ts';

interface WrittenEnvEntry extends EnvEntry {
  readonly field: Field;
}

export function envEntries(env: Field | undefined): WrittenEnvEntry[] {
  return (env?.items() ?? []).flatMap((item): WrittenEnvEntry[] => {
    if (typeof item.value !== 'string') {
      return item.entries().map(([name, field]) => ({ name, value: field.text, field }));
    }
    const equals = item.value.indexOf('=');
    return equals < 0 ? [] : [{ name: item.value.slice(0, equals), value: item.value.slice(equals + 1), field: item }];
  });
}

export function loadEnv(env: Field | undefined): EnvEntry[] {
  for (const item of env?.items() ?? []) {
    if (typeof item.value === 'string' && !item.value.includes('=')) {
      item.error(`invalid format "${item.value}" (expected KEY=value)`);
    }
  }
  return envEntries(env).map(({ name, value, field }) => {
    if (!VARIABLE_NAME.test(name)) field.error(`invalid environment variable name "${name}"`);
    if (typeof field.value === 'object' && field.value !== null) {
      field.error(`the value of ${name} must be text, a number or a boolean; put JSON in quotes`);
    }
    return { name, value };
  });
}
