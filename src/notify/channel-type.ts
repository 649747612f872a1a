import { flag, type Input, type Inputs, refuse, text, withDefault } from '../actions/inputs.ts';
import { Failure } from '../values/failure.ts';
import type { JsonObject } from '../values/json.ts';
import type { Variables } from '../values/scope.ts';
import type { Notification } from './message.ts';

/** One setting of a channel. The API, `config.yaml` and Cockpit's form all come from these. */
export interface ChannelSetting<T> extends Input<T> {
  readonly label: string;
  /** Encrypted at rest, and never shown again. */
  readonly isSecret?: boolean;
  readonly isTemplate?: boolean;
}

type ChannelFields = Readonly<Record<string, ChannelSetting<unknown>>>;

export interface SendContext {
  readonly signal: AbortSignal;
  /** The environment of this process, for its proxy. */
  readonly host: Variables;
  /** The mail server of the notification settings, with its `from`. */
  smtp(): JsonObject;
}

export interface ChannelType<Table extends ChannelFields = ChannelFields> {
  readonly type: string;
  readonly label: string;
  readonly fields: Table;
  /** Validates the rules that span several fields. */
  check?(values: Inputs<Table>): void;
  /** Where the secrets are sent. If that changes they must be entered again, or an edit could leak them. */
  recipient?(values: Inputs<Table>): string;
  send(values: Inputs<Table>, message: Notification, sending: SendContext): Promise<void>;
}

export function field<T>(label: string, input: Input<T>): ChannelSetting<T> {
  return { ...input, label };
}

export function secret<T>(label: string, input: Input<T>): ChannelSetting<T> {
  return { ...input, label, isSecret: true };
}

export function template(label: string, description: string): ChannelSetting<string> {
  return { ...withDefault(text(description), ''), label, isTemplate: true };
}

export const messageTemplate = template('Message template', 'Replaces the default message.');

export const networkFields = {
  allowInsecureHttp: field('Allow plain HTTP', flag('Messages then travel unencrypted.')),
  allowPrivateNetwork: field('Allow a private network', flag('For a receiver on this machine or inside your network.')),
};

/** The typed values of a channel's settings. Throws a `Failure` that names the field. */
export function readValues({ type, fields, check }: ChannelType, settings: JsonObject): Inputs<ChannelFields> {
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
