import { Failure } from '../../values/failure.ts';
import { CLIENT_VARIABLE } from './client.ts';

/** Both clients read an env file by lines of less than 64 KiB. */
const LINE_BYTES = 60_000;

/** How variables reach a container with no value on a command line. */
export interface PassedVariables {
  readonly flags: readonly string[];
  /** The content of the env file. */
  readonly file: string;
  /** For the client's own environment. */
  readonly env: Readonly<Record<string, string>>;
}

/**
 * Values go in an env file, where they cannot affect the client. One that no line can hold goes through the client's
 * environment instead.
 */
export function passVariables(variables: Readonly<Record<string, string>>, envFile: string): PassedVariables {
  const env: Record<string, string> = {};
  let file = '';
  for (const [name, value] of Object.entries(variables)) {
    if (!/^[A-Za-z_]\w*$/.test(name)) continue;
    if (!/[\r\n]/.test(value) && Buffer.byteLength(name + value) < LINE_BYTES) file += `${name}=${value}\n`;
    else if (CLIENT_VARIABLE.test(name) || /^(LD|DYLD)_/.test(name)) {
      throw new Failure(`${name} cannot be passed to a container: its value must be one line of less than 60 kB`);
    } else env[name] = value;
  }
  return { flags: [`--env-file=${envFile}`, ...Object.keys(env).map((name) => `--env=${name}`)], file, env };
}
