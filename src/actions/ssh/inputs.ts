import { Failure } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { parseDuration } from '../../values/time.ts';
import { flag, type Input, type Inputs, type InputTable, integer, parsed, refuse, withDefault } from '../inputs.ts';

type Optional = Input<string | undefined>;

/** These go into the client's configuration, where nothing that matches can be an option or a second line. */
const isHost = (text: string): boolean => /^(\w[\w.-]*|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i.test(text);
const isUser = (text: string): boolean => /^[\p{L}\p{N}_][\p{L}\p{N}_.@+\\-]*$/u.test(text);

function name(description: string, isValid: (text: string) => boolean, reason: string): Optional {
  return parsed({ description, type: 'string' }, (value) =>
    typeof value === 'string' && isValid(value.trim()) ? value.trim() : refuse(reason),
  );
}

function credential(description: string): Optional {
  return parsed({ description, type: 'string' }, readCredential);
}

function readCredential(value: Json): string {
  if (isObject(value) && 'secret' in value) {
    refuse('cannot name an entry of the secret registry; declare it under secrets, and write ${NAME}');
  }
  return typeof value === 'string' ? value : refuse('must be a string');
}

const host = name(
  "The server's name or address.",
  isHost,
  'must be a host name or an IP address, with no user or port',
);

const loginInputs = {
  host,
  port: withDefault(integer('The port. The default is 22.', 1, 65535), 22),
  user: name('The account. The default is the name of the local one.', isUser, 'must be the name of an account'),
  key: parsed({ description: 'The path of a private key.', type: ['string', 'object'] }, (value) => {
    const path = readCredential(isObject(value) ? (value.file ?? value) : value);
    return path.includes('PRIVATE KEY') ? refuse('must be the path of a key, and not the key itself') : path;
  }),
  passphrase: credential("The key's passphrase."),
  password: credential('The password, which is used if there is no key.'),
};

export type Login = Inputs<typeof loginInputs>;

function readBastion(value: Json, how: 'read' | 'check'): Login {
  if (!isObject(value) || !value.host) refuse('must be a map with a host');
  const unknown = Object.keys(value).find((key) => !Object.hasOwn(loginInputs, key));
  if (unknown) refuse(`has an unsupported field "${unknown}"`);
  const entries = Object.entries<Input<unknown>>(loginInputs).map(([key, input]) => {
    const given = value[key] ?? undefined;
    try {
      return [key, given === undefined ? input.fallback : (input[how] ?? input.read)(given)];
    } catch (error) {
      throw error instanceof Failure ? new Failure(`has a ${key} that ${error.message}`) : error;
    }
  });
  return Object.fromEntries(entries);
}

export function mapSchema(description: string, table: InputTable): JsonObject {
  const properties = Object.fromEntries(Object.entries(table).map(([key, { schema }]) => [key, schema]));
  return { description, type: 'object', properties, additionalProperties: false };
}

const bastion: Input<Login | undefined> = {
  schema: mapSchema('A server to connect through.', loginInputs),
  read: (value) => readBastion(value, 'read'),
  check: (value) => void readBastion(value, 'check'),
};

export const connectionInputs = {
  ...loginInputs,
  strict_host_key: flag("Whether the server's key must be a known one.", true),
  known_host_file: withDefault(credential('The known keys. The default is ~/.ssh/known_hosts.'), '~/.ssh/known_hosts'),
  timeout: withDefault(
    parsed({ description: 'The time allowed for connecting. The default is 30s.', type: 'string' }, (value) => {
      const ms = typeof value === 'string' ? parseDuration(value) : undefined;
      return ms && ms > 0 ? ms : refuse('must be a duration, such as 30s');
    }),
    30_000,
  ),
  bastion,
};

export const stepInputs = { ...connectionInputs, ip: host };

export type ConnectionInputs = Inputs<typeof stepInputs>;
