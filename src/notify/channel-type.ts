import { flag, type Input, refuse, text, withDefault } from '../actions/inputs.ts';
import { Failure } from '../values/failure.ts';
import type { JsonObject } from '../values/json.ts';
import type { Variables } from '../values/scope.ts';
import type { Message } from './message.ts';

/** One setting of a channel. The API, `config.yaml` and Cockpit's form all come from these. */
export interface Field<T> extends Input<T> {
  readonly label: string;
  /** Encrypted at rest, and never shown again. */
  readonly isSecret?: boolean;
  readonly isTemplate?: boolean;
}

export type Fields = Readonly<Record<string, Field<unknown>>>;
export type Values<Table extends Fields> = { readonly [Key in keyof Table]: ReturnType<Table[Key]['read']> };

export interface Sending {
  readonly signal: AbortSignal;
  /** The environment of this process, for its proxy. */
  readonly host: Variables;
  /** The mail server of the notification settings, with its `from`. */
  smtp(): JsonObject;
}

export interface ChannelType<Table extends Fields = Fields> {
  readonly type: string;
  readonly label: string;
  readonly fields: Table;
  /** The rules that span fields. */
  check?(values: Values<Table>): void;
  /** Who is sent the secrets. When that changes they have to be given again, or an edit could read them out. */
  recipient?(values: Values<Table>): string;
  /** Fails by throwing a `Failure`. */
  send(values: Values<Table>, message: Message, sending: Sending): Promise<void>;
}

export function field<T>(label: string, input: Input<T>): Field<T> {
  return { ...input, label };
}

export function secret<T>(label: string, input: Input<T>): Field<T> {
  return { ...input, label, isSecret: true };
}

export function template(label: string, description: string): Field<string> {
  return { ...withDefault(text(description), ''), label, isTemplate: true };
}

export const messageTemplate = template('Message template', 'Replaces the default message.');

export const reachFields = {
  allowInsecureHttp: field('Allow plain HTTP', flag('Messages then travel unencrypted.')),
  allowPrivateNetwork: field('Allow a private network', flag('For a receiver on this machine or inside your network.')),
};

/** The typed values of a channel's settings. Throws a `Failure` that names the field. */
export function readValues({ type, fields, check }: ChannelType, settings: JsonObject): Values<Fields> {
  const unknown = Object.keys(settings).find((key) => !Object.hasOwn(fields, key));
  if (unknown) refuse(`a ${type} channel has no setting "${unknown}"; it has ${Object.keys(fields).join(', ')}`);
  const entries = Object.entries(fields).map(([key, input]) => {
    const value = settings[key] ?? '';
    try {
      if (value !== '') return [key, input.read(value)];
      return [key, input.required ? refuse('is required') : input.fallback];
    } catch (error) {
      throw error instanceof Failure ? new Failure(`${type}.${key} ${error.message}`) : error;
    }
  });
  const values = Object.fromEntries(entries);
  check?.(values);
  return values;
}
