import { parseDuration } from '../../../values/time.ts';
import type { ContainerSpec, Containers, Healthcheck, PullPolicy } from '../../container.ts';
import { execKeys } from '../../shapes/container.ts';
import type { Field } from '../../source/field.ts';
import { loadEnv } from '../env.ts';
import type { LoadedStep } from '../load-context.ts';
import { parseBytes, parseCpus, parseVolume, portFlag } from './formats.ts';

/** Loads a root's or a step's `container`. */
export function loadContainer(written: Field): ContainerSpec {
  const field = typeof written.value === 'string' ? written.mapOf([['exec', written]]) : written;
  const spec = readContainer(field);
  if (spec.image && spec.exec) field.at('exec').error("'exec' and 'image' are mutually exclusive");
  else if (!spec.image && !spec.exec) field.error("either 'exec' or 'image' must be specified");
  else if (spec.exec) {
    for (const key of Object.keys(field.object).filter((each) => !Object.hasOwn(execKeys, each))) {
      field.get(key)?.error(`'${key}' cannot be used with 'exec'`);
    }
  }
  return spec;
}

export function readContainer(field: Field): ContainerSpec {
  const spec: ContainerSpec = {
    image: field.trimmed('image'),
    exec: field.trimmed('exec'),
    name: field.trimmed('name'),
    user: field.get('user')?.text,
    workingDir: field.trimmed('working_dir'),
    env: loadEnv(field.get('env')),
    shell: withoutCommandFlag(field.at('shell').texts()),
    pull: pullPolicy(field.get('pull_policy')?.text ?? 'missing'),
    platform: field.trimmed('platform'),
    volumes: checkedTexts(field.at('volumes'), parseVolume),
    ports: checkedTexts(field.at('ports'), portFlag),
    network: field.trimmed('network'),
    isKept: field.flag('keep_container'),
    restart: field.string('restart_policy'),
    startup: (field.string('startup') ?? 'keepalive') as ContainerSpec['startup'],
    command: field.at('command').texts(),
    waitsForHealth: field.string('wait_for') === 'healthy',
    logPattern: loadPattern(field.get('log_pattern')),
    healthcheck: loadHealthcheck(field.get('healthcheck')),
    createFlags: [],
    execFlags: [],
  };
  if (spec.startup === 'command' && spec.command.length === 0) {
    field.at('startup').error("startup 'command' requires non-empty command array");
  }
  return spec;
}

/** Nothing for a workflow that uses no container. */
export function loadContainers(root: Field, loaded: readonly LoadedStep[]): Containers | undefined {
  const steps = loaded.map(({ step }) => step);
  const written = root.at('resources', 'limits');
  const limit = (key: string, parse: (text: string) => number): number | undefined =>
    written.get(key)?.tryOrReport(() => parse(written.at(key).text));
  const limits = { cpus: limit('cpu', parseCpus), memoryBytes: limit('memory', parseBytes) };
  const field = root.get('container');
  const container = field && loadContainer(field);
  const unlimited = steps.filter(
    ({ container: own, body }) =>
      (body.kind === 'run' || body.kind === 'exec' || (body.kind === 'action' && body.isCodingAgent)) &&
      !(own === 'root' ? container : own)?.image,
  );
  if ((limits.cpus || limits.memoryBytes) && unlimited[0]) {
    written.warn(`resources are not enforced for step "${unlimited[0].name}": they limit only the containers of a run`);
  }
  if (!container && !steps.some((step) => step.container)) return undefined;
  return { root: container, logins: root.get('registry_auths')?.value, limits };
}

function pullPolicy(text: string): PullPolicy {
  return text === 'true' ? 'always' : text === 'false' ? 'never' : (text as PullPolicy);
}

/** Whoever runs a text or a script adds the flag that suits it. `-lc` becomes `-l`. */
function withoutCommandFlag(words: readonly string[]): string[] {
  const last = words.length > 1 ? words.at(-1) : undefined;
  if (last === '-c' || last === '-Command') return words.slice(0, -1);
  return last && /^-[a-z]+c$/.test(last) ? [...words.slice(0, -1), last.slice(0, -1)] : [...words];
}

/** An entry with a reference is checked once that is resolved. */
function checkedTexts(list: Field, check: (text: string) => unknown): string[] {
  for (const item of list.items()) if (!item.text.includes('$')) item.tryOrReport(() => check(item.text), 'error');
  return list.texts();
}

function loadPattern(field: Field | undefined): string | undefined {
  try {
    return field && new RegExp(field.text).source;
  } catch {
    return field?.error('log_pattern is not a valid regular expression');
  }
}

function loadHealthcheck(field: Field | undefined): Healthcheck | undefined {
  if (!field) return undefined;
  const test = field.at('test').texts();
  const [kind = '', ...rest] = test;
  if (!['NONE', 'CMD', 'CMD-SHELL'].includes(kind)) {
    field.at('test').error('healthcheck.test must start with NONE, CMD or CMD-SHELL');
  } else if (kind !== 'NONE' && rest.length === 0)
    field.at('test').error(`healthcheck.test needs a command after ${kind}`);
  const duration = (key: string): string | undefined => {
    const text = field.trimmed(key);
    if (text && parseDuration(text) === undefined) field.at(key).error(`${key} must be a duration, such as 5s`);
    return text;
  };
  return {
    test,
    interval: duration('interval'),
    timeout: duration('timeout'),
    startPeriod: duration('start_period'),
    retries: field.number('retries'),
  };
}
