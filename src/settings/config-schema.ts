import type { JsonObject } from '../values/json.ts';
import { oidcTable } from './oidc-settings.ts';
import { serverTable } from './server-settings.ts';
import { type Setting, table } from './table.ts';

/** The JSON Schema of `config.yaml`. It is open, since Dagu's other keys load too. */
export const configSchema: JsonObject = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'Reprise settings',
  ...section([...Object.values(table), ...Object.values(serverTable), ...Object.values(oidcTable)], 0),
};

function section(settings: readonly Setting<unknown>[], depth: number): JsonObject {
  const nameOf = ({ key }: Setting<unknown>): string => key.split('.')[depth] ?? '';
  const properties: JsonObject = {};
  for (const setting of settings) {
    const name = nameOf(setting);
    properties[name] ??=
      setting.key.split('.').length === depth + 1
        ? { description: setting.description, ...setting.kind.schema }
        : section(
            settings.filter((other) => nameOf(other) === name),
            depth + 1,
          );
  }
  return { type: 'object', properties };
}
