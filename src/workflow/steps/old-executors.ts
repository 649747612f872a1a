import { isObject, tryParseJson } from '../../values/json.ts';
import { shellKeys } from '../shapes/inputs.ts';
import type { Field } from '../source/field.ts';
import { hintFor } from '../source/suggest.ts';
import type { LoadContext, StepOperation } from './load-context.ts';

interface Executor {
  readonly action: string;
  /** The input that each old step field becomes. */
  readonly inputs?: Readonly<Record<string, string>>;
}

const child = { call: 'dag', params: 'params' };

const EXECUTORS: Readonly<Record<string, Executor>> = {
  noop: { action: 'noop' },
  dag: { action: 'dag.run', inputs: child },
  subworkflow: { action: 'dag.run', inputs: child },
  parallel: { action: 'dag.run', inputs: child },
  dag_enqueue: { action: 'dag.enqueue', inputs: child },
  router: { action: 'router.route', inputs: { value: 'value', routes: 'routes' } },
  outputs: { action: 'outputs.write' },
  chat: { action: 'chat.completion', inputs: { messages: 'messages' } },
  harness: { action: 'harness.run', inputs: { command: 'prompt', script: 'stdin' } },
  docker: { action: 'docker.run', inputs: { command: 'command' } },
  container: { action: 'docker.run', inputs: { command: 'command' } },
  http: { action: 'http.request' },
  jq: { action: 'jq.filter', inputs: { command: 'filter', script: 'data' } },
  log: { action: 'log.write' },
  mail: { action: 'mail.send' },
  ssh: { action: 'ssh.run', inputs: { command: 'command', script: 'command' } },
  template: { action: 'template.render', inputs: { script: 'template' } },
};

/** For these, `command` names the operation. */
const FAMILIES = ['artifact', 'file', 'git', 'state', 'wait'];
const DATABASES = ['postgres', 'sqlite'];
const LOCAL = ['command', 'shell', 'foreach'];
const UNSUPPORTED_TYPES = 'action archive data k8s kubernetes redis s3';

export function executorTypes(): string[] {
  return [...LOCAL, ...Object.keys(EXECUTORS), ...FAMILIES, ...DATABASES, 'sftp', ...UNSUPPORTED_TYPES.split(' ')];
}

/** What a step with neither `run` nor `action` does. */
export function oldCall(step: Field, context: LoadContext): StepOperation | undefined {
  const type = step.trimmed('type') ?? impliedType(step);
  const inputs = step.get('with') ?? step.get('config') ?? step.at('with').withValue({});
  if (type === 'foreach') step.error('type: foreach requires the foreach field');
  else if (LOCAL.includes(type)) return localCall(step, inputs, context);
  else if (type === 'sftp') {
    return executorCall(step, inputs, {
      action: `sftp.${inputs.trimmed('direction') === 'download' ? 'download' : 'upload'}`,
    });
  } else if (['ssh', ...DATABASES].includes(type) && step.get('command') && step.get('script')) {
    step.at('script').error(`type: ${type} takes command or script, and not both`);
  } else if (DATABASES.includes(type)) {
    const query = { action: `${type}.query`, inputs: { command: 'query', script: 'query' } };
    return executorCall(step, inputs, inputs.get('import') ? { action: `${type}.import` } : query);
  } else if (FAMILIES.includes(type)) {
    const operation = step.trimmed('command')?.toLowerCase();
    if (operation) return { kind: 'action', action: `${type}.${operation}`, inputs };
    step.at('command').error(`type: ${type} needs its operation in command`);
  } else if (Object.hasOwn(EXECUTORS, type)) return executorCall(step, inputs, EXECUTORS[type] as Executor);
  else if (UNSUPPORTED_TYPES.split(' ').includes(type)) {
    step.at('type').unsupported(type, `step type "${type}" is unsupported in Reprise`);
  } else {
    step
      .at('type')
      .error(`unknown action "${type}"${hintFor(type, [...executorTypes(), ...context.customActions.keys()])}`);
  }
  return undefined;
}

function impliedType(step: Field): string {
  if (step.trimmed('call')) return 'dag';
  return step.get('messages') ? 'chat' : 'command';
}

function localCall(step: Field, inputs: Field, { root }: LoadContext): StepOperation | undefined {
  const exec = step.get('exec');
  if (exec) {
    for (const key of ['command', 'script', 'shell', 'shell_packages'].filter((other) => step.get(other))) {
      step.at(key).error(`exec cannot be used together with ${key}`);
    }
    return { kind: 'action', action: 'exec', inputs: exec };
  }
  const command = step.get('command');
  const script = step.get('script');
  if (!command && !script && !step.get('container')) {
    if (isObject(step.at('output').value)) return { kind: 'publish' };
    return step.error('step command is required: give it run or action');
  }
  if (command && !step.trimmed('type') && root.get('harness')) {
    command.error('a DAG-level harness: block no longer sets the step type; use action: harness.run, or run');
  }
  const shell = step.entries().filter(([key]) => Object.hasOwn(shellKeys, key));
  return { kind: 'run', command, script, inputs: inputs.mapOf([...inputs.entries(), ...shell]) };
}

function executorCall(step: Field, inputs: Field, { action, inputs: renamed = {} }: Executor): StepOperation {
  const moved = Object.entries(renamed).flatMap(([old, input]): [string, Field][] => {
    const field = step.get(old);
    return field ? [[input, field]] : [];
  });
  for (const key of ['command', 'script', 'exec', 'call'].filter((old) => !Object.hasOwn(renamed, old))) {
    if (action !== 'http.request') step.get(key)?.error(`${action} does not support the ${key} field`);
  }
  const model = action === 'chat.completion' ? step.at('llm').entries() : [];
  const request = action === 'http.request' ? requestInputs(step) : [];
  return { kind: 'action', action, inputs: inputs.mapOf([...inputs.entries(), ...model, ...request, ...moved]) };
}

/** `command: POST https://example.com`, with any other inputs as JSON in `script`. */
function requestInputs(step: Field): [string, Field][] {
  const script = step.get('script');
  const [, method, url] = /^(\S+)\s+(.+)$/s.exec(step.trimmed('command') ?? '') ?? [];
  const command = step.at('command');
  const inputs = script ? script.withValue(parseObject(script)).entries() : [];
  if (method && url) inputs.push(['method', command.withValue(method)], ['url', command.withValue(url)]);
  return inputs;
}

function parseObject(script: Field): Field['object'] {
  const value = tryParseJson(script.text);
  if (isObject(value)) return value;
  script.error('the script of an http step must be a JSON object of its inputs');
  return {};
}
