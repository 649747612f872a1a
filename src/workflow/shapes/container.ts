import { envShape } from './policies.ts';
import { count, flag, type Keys, map, SCALAR, type Shape, text, textList, textOrList } from './shape.ts';

const PULL_POLICIES = ['missing', 'always', 'never', 'fallback', 'true', 'false'];

const pullPolicy: Shape = {
  kinds: ['string', 'boolean'],
  about: 'When the image is pulled. The default is `missing`.',
  choices: PULL_POLICIES,
};
const platform = text('`os/arch[/variant]`.', { pattern: /^\w+(\/\w+){0,2}$/ });
const workingDir = text('The directory inside the container.');
const volumes = textList('Each is `source:target[:ro|rw]`.');
const shell = textList('The shell that runs commands inside, such as `[bash, -c]`.');

/** The keys that apply to a container that is already running, too. */
export const execKeys: Keys = {
  exec: text('The name of a running container to enter.'),
  user: { kinds: ['string', 'integer'], about: 'Who runs the commands.' },
  working_dir: workingDir,
  env: envShape,
  shell,
};

const imageKeys: Keys = {
  image: text('The image of a new container.'),
  name: text("The container's name."),
  pull_policy: pullPolicy,
  platform,
  volumes,
  ports: textList('Each is `[[ip:]host:]container[/protocol]`. The default `ip` is 127.0.0.1.'),
  network: text("`bridge`, `host`, `none`, `container:NAME` or a network's name."),
  keep_container: flag('Stops the container at the end, and does not remove it.'),
  restart_policy: text('When the container engine restarts it.', { choices: ['no', 'always', 'unless-stopped'] }),
  startup: text('What runs in it while commands are run beside that. The default is `keepalive`.', {
    choices: ['keepalive', 'entrypoint', 'command'],
    mismatch: (value) => `invalid startup mode "${value}"`,
  }),
  command: textList('The program and arguments for `startup: command`.'),
  wait_for: text('When it counts as ready. The default is `running`.', { choices: ['running', 'healthy'] }),
  log_pattern: text('A regular expression that a line of its log must match before it counts as ready.'),
  healthcheck: map("Replaces the image's health check.", {
    test: { ...textList('`[NONE]`, `[CMD, ...]` or `[CMD-SHELL, text]`.'), missing: 'healthcheck.test is required' },
    interval: text('The time between checks.'),
    timeout: text('The time that one check may take.'),
    start_period: text('The time at the start in which failures do not count.'),
    retries: count('How many failures in a row make it unhealthy.'),
  }),
};

export function containerShape(about: string): Shape {
  return map(
    about,
    { ...imageKeys, ...execKeys },
    { kinds: ['string', 'object'], empty: 'container must not be empty' },
  );
}

export const containerRootKeys: Keys = {
  container: containerShape("One container for the run's commands and coding agents."),
  registry_auths: {
    kinds: ['object', 'string'],
    about: 'The login for each registry host, or the JSON of a Docker config file.',
    values: map(undefined, { username: text(), password: text(), auth: text() }, { kinds: ['object', 'string'] }),
  },
  resources: map('What each container that the run creates may use.', {
    limits: map(undefined, {
      cpu: { kinds: ['string', 'number'], about: 'Cores, such as `1.5`, or millicores, such as `750m`.' },
      memory: { kinds: ['string', 'integer'], about: 'Bytes, or an amount such as `512Mi` or `2G`.' },
    }),
  }),
};

function apiFields(about: string): Shape {
  return { kinds: ['object'], about };
}

export const dockerRunInputs: Shape = map('Runs a command in a container.', {
  image: text('The image of a new container.'),
  container_name: text('With `image`, the name to give it. Alone, a running container to enter.'),
  command: { ...textOrList("A command, or a list of them. The default is the image's."), kinds: [...SCALAR, 'array'] },
  pull: pullPolicy,
  auto_remove: flag('With `false`, the container is kept. The default is `true`.'),
  platform,
  working_dir: workingDir,
  volumes,
  shell,
  container: apiFields("Fields of the Docker API's `Config`."),
  host: apiFields("Fields of the Docker API's `HostConfig`."),
  network: apiFields("The Docker API's `NetworkingConfig`."),
  exec: apiFields('`User`, `Env`, `WorkingDir`, `Privileged` and `Tty`, for a running container.'),
});
