import type { ContainerSpec } from '../../container.ts';
import type { Field } from '../../source/field.ts';
import { isCodingAgent, type Step, type StepBody } from '../../step.ts';
import type { StepOperation } from '../load-context.ts';
import { apiField, apiFlags, CONFIG_FIELDS, EXEC_FIELDS, HOST_FIELDS, NETWORK_FIELDS } from './api-fields.ts';
import { loadContainer, readContainer } from './load-container.ts';

const DOCKER_ACTIONS = ['docker.run', 'container.run'];

/** Where a step's commands run: in its own container, in the root's, or by default on the host. */
export function loadStepContainer(step: Field, call: StepOperation, body: StepBody, root: Field): Step['container'] {
  const own = step.get('container');
  const isDockerRun = call.kind === 'action' && DOCKER_ACTIONS.includes(call.action);
  if (body.kind !== 'run' && body.kind !== 'exec' && !isCodingAgent({ body })) {
    const subject = call.kind === 'action' ? call.action : 'this step';
    return own?.error(`${subject} does not support container field: only commands and harness.run run in one`);
  }
  const described = isDockerRun ? loadDockerRun(call.inputs) : undefined;
  if (described) own?.error('container cannot be used together with with.image or with.container_name');
  const container = described ?? (own && loadContainer(own)) ?? (root.get('container') && 'root');
  if (isDockerRun && !container) {
    call.inputs.error('docker step configuration is required: give it with.image or with.container_name');
  } else if (body.kind === 'run' && body.texts.length === 0 && (container === 'root' || container?.exec)) {
    step.error('step command is required: a running container has no command of its own to run');
  }
  const sandbox = step.get('sandbox') ?? (isCodingAgent({ body }) ? root.get('sandbox') : undefined);
  if (container && sandbox?.value) {
    sandbox.warn("sandbox does not hold what runs in a container; limit that with the container's volumes and network");
  }
  return container;
}

/** Reads the `with` of `docker.run` as the `container` that says the same. Nothing if it has only a command. */
function loadDockerRun(inputs: Field): ContainerSpec | undefined {
  const [config, host, exec] = [inputs.at('container'), inputs.at('host'), inputs.at('exec')];
  const image = inputs.get('image') ?? apiField(config, 'Image');
  const name = inputs.get('container_name');
  if (!image && !name) {
    for (const [key, field] of inputs.without('command').entries()) {
      field.error(`with.${key} needs with.image or with.container_name`);
    }
    return undefined;
  }
  if (!name) inputs.get('exec')?.error('with.exec needs with.container_name');
  const list = (...fields: (Field | undefined)[]): Field => inputs.listOf(fields.flatMap((one) => one?.items() ?? []));
  const keys: Record<string, Field | undefined> = {
    image,
    name: image && name,
    exec: !image || inputs.get('exec') ? name : undefined,
    user: apiField(exec, 'User') ?? apiField(config, 'User'),
    working_dir: apiField(exec, 'WorkingDir') ?? apiField(config, 'WorkingDir') ?? inputs.get('working_dir'),
    env: list(apiField(config, 'Env'), apiField(exec, 'Env')),
    shell: inputs.get('shell'),
    pull_policy: inputs.get('pull'),
    platform: inputs.get('platform'),
    volumes: list(inputs.get('volumes'), apiField(host, 'Binds')),
    network: apiField(host, 'NetworkMode'),
    command: apiField(config, 'Cmd'),
  };
  const entries = Object.entries(keys).filter((entry): entry is [string, Field] => entry[1] !== undefined);
  const removal = [inputs.get('auto_remove')?.value, apiField(host, 'AutoRemove')?.value];
  return {
    ...readContainer(inputs.mapOf(entries)),
    isKept: removal.includes(false) && !removal.includes(true),
    entrypoint: apiField(config, 'Entrypoint')?.texts(),
    createFlags: [
      ...apiFlags(config, CONFIG_FIELDS),
      ...apiFlags(host, HOST_FIELDS),
      ...apiFlags(inputs.at('network'), NETWORK_FIELDS),
    ],
    execFlags: apiFlags(exec, EXEC_FIELDS),
  };
}
