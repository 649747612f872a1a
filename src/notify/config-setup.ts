import { flag, refuse } from '../actions/inputs.ts';
import { defaultEvents, eventNamed, noticeEvents } from '../run/notice.ts';
import type { ConfigFile } from '../settings/config-file.ts';
import { CONFIG_VARIABLE } from '../settings/notification-config.ts';
import { Failure } from '../values/failure.ts';
import { isObject, type Json, type JsonObject, objectIn } from '../values/json.ts';
import type { Variables } from '../values/scope.ts';
import { readValues } from './channel-type.ts';
import { channelType } from './channels/table.ts';
import { type RuleSet, scopeOf } from './rules.ts';
import { type Channel, camelKeys, type MailServer, type NotificationSetup } from './setup.ts';

/** Runs `read`, and returns the message of any failure, prefixed with its location in the file. */
type ProblemFinder = (path: readonly (string | number)[], read: () => unknown) => string | undefined;

const RULE_KEYS = ['channel', 'events', 'workflow', 'workspace'];

/** Reads the `notifications` block of `config.yaml`. An invalid part is reported, and the others still work. */
export function configSetup(config: ConfigFile | undefined, host: Variables): NotificationSetup {
  const written = config?.get('notifications');
  if (!config || written === undefined) return { channels: [], rules: [], problems: [] };
  const problemIn: ProblemFinder = (path, read) => {
    try {
      read();
      return undefined;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return config.fault(['notifications', ...path], `is not usable: ${error.message}`).message;
    }
  };
  const { channels = null, rules = null, smtp = null } = objectIn(written);
  const problems = [
    problemIn([], () => mapWith(written, ['channels', 'rules', 'smtp'])),
    problemIn(['channels'], () => channels === null || isObject(channels) || refuse('it must be a map, by name')),
    problemIn(['rules'], () => rules === null || Array.isArray(rules) || refuse('it must be a list')),
  ];
  const declared = Object.entries(objectIn(channels)).map(([name, channel]) =>
    readChannel(name, channel, host, problemIn),
  );
  const sets: RuleSet[] = [];
  for (const [index, rule] of (Array.isArray(rules) ? rules : []).entries()) {
    problems.push(problemIn(['rules', index], () => sets.push(readRule(rule, index, declared))));
  }
  return {
    channels: declared,
    rules: sets,
    smtp: smtp === null ? undefined : readMailServer(smtp, host, problemIn),
    problems: problems.filter((problem) => problem !== undefined),
  };
}

function readChannel(name: string, written: Json, host: Variables, problemIn: ProblemFinder): Channel {
  const { type, enabled: isOn = true, ...rest } = objectIn(written);
  let settings: JsonObject = {};
  let enabled = true;
  const problem = problemIn(['channels', name], () => {
    enabled = flag('').read(isOn);
    settings = withVariables(camelKeys(rest), host);
    readValues(channelType(type), settings);
  });
  return { id: `config:${name}`, name, type: String(type ?? ''), enabled, source: 'config', settings, problem };
}

function readRule(written: Json, index: number, channels: readonly Channel[]): RuleSet {
  const { channel: name, events: named, workflow, workspace } = mapWith(written, RULE_KEYS);
  const channel = channels.find((one) => one.name === String(name));
  if (!channel) refuse(`its channel must be one of notifications.channels, and ${JSON.stringify(name ?? '')} is not`);
  if (workflow && workspace) refuse('it can name a workflow or a workspace, not both');
  if ([workflow, workspace].some((one) => one && typeof one === 'object')) refuse('its scope must be one name');
  const events = [named ?? defaultEvents]
    .flat()
    .map((event) => eventNamed(event) ?? refuse(`${JSON.stringify(event)} is not one of ${noticeEvents.join(', ')}`));
  return {
    scope: scopeOf({ workflow: String(workflow ?? ''), workspace: String(workspace ?? '') }),
    source: 'config',
    enabled: true,
    inheritGlobal: false,
    routes: [{ id: `config:${index}`, channelId: channel.id, enabled: true, events }],
  };
}

function readMailServer(written: Json, host: Variables, problemIn: ProblemFinder): MailServer {
  let settings: JsonObject = {};
  const problem = problemIn(['smtp'], () => {
    settings = withVariables(mapWith(written, ['host', 'port', 'username', 'password', 'oauth', 'from']), host);
  });
  return { source: 'config', settings, problem };
}

function mapWith(value: Json, keys: readonly string[]): JsonObject {
  if (!isObject(value)) refuse(`it must be a map with ${keys.join(', ')}`);
  const unknown = Object.keys(value).find((key) => !keys.includes(key));
  return unknown === undefined ? value : refuse(`"${unknown}" is not one of ${keys.join(', ')}`);
}

function withVariables(settings: JsonObject, host: Variables): JsonObject {
  const lookUp = (_: string, name: string): string => host.get(name) || refuse(`the variable ${name} is not set`);
  return JSON.parse(JSON.stringify(settings), (_key, value) =>
    typeof value === 'string' ? value.replace(CONFIG_VARIABLE, lookUp) : value,
  );
}
