import type { CommandEntry, FlagSpec, Run } from './parse/command-spec.ts';
import { json, repository, runId } from './shared-flags.ts';

const listening: readonly FlagSpec[] = [
  { name: 'host', short: 's', value: 'address', help: 'the address to listen on (default: 127.0.0.1)' },
  { name: 'port', short: 'p', value: 'port', help: 'the port (default: 8080; 0 takes a free one)' },
  { name: 'dags', short: 'd', value: 'dir', help: 'the workflows directory' },
  repository,
];

const peer: readonly FlagSpec[] = [
  { name: 'peer.insecure' },
  { name: 'peer.skip-tls-verify' },
  { name: 'peer.cert-file', value: 'file' },
  { name: 'peer.key-file', value: 'file' },
  { name: 'peer.client-ca-file', value: 'file' },
];

const coordinator: readonly FlagSpec[] = [
  { name: 'coordinator.host', short: 'H', value: 'address' },
  { name: 'coordinator.port', short: 'P', value: 'port' },
  { name: 'coordinator.advertise', short: 'A', value: 'address' },
  ...peer,
];

const unsupported = {
  tunnel: 'tunnels',
  'tunnel-token': 'tunnels',
  'tunnel-funnel': 'tunnels',
  'tunnel-https': 'tunnels',
};

const ROLES = 'viewer, operator, developer, manager or admin';
const role: FlagSpec = { name: 'role', value: 'role', help: `${ROLES} (default: operator)` };

/** The server, who may use it, and workers. The table adds the flags that every command has. */
export const serverCommands: readonly CommandEntry[] = [
  {
    name: 'server',
    summary: 'Serve Cockpit and the API until stopped',
    flags: listening,
    isService: true,
    unsupported,
    load: async (): Promise<Run> => (await import('./commands/server.ts')).server,
  },
  {
    name: 'start-all',
    summary: 'Be both the server and a scheduler',
    flags: [...listening, ...coordinator],
    isService: true,
    unsupported,
    load: async (): Promise<Run> => (await import('./commands/server.ts')).startAll,
  },
  {
    name: 'mcp',
    summary: 'Serve an MCP client on standard input and output, as you',
    flags: [{ ...repository, help: "also offer a repository's workflows (repeatable)" }, { name: 'behind-relay' }],
    load: async (): Promise<Run> => (await import('./commands/mcp.ts')).mcp,
  },
  {
    name: 'worker',
    summary: 'Run what is routed to this machine, until stopped',
    flags: [
      { name: 'worker.id', short: 'w', value: 'name', help: 'its name (default: hostname@pid)' },
      { name: 'worker.labels', short: 'l', value: 'list', help: 'key=value pairs, separated by commas' },
      { name: 'worker.max-active-runs', short: 'm', value: 'n', help: 'the most runs at once (default: 100)' },
      { name: 'worker.filesystem', value: 'name', help: 'a name for workers that see the same files' },
      { name: 'worker.health-port', value: 'port', help: 'the port of GET /health (default: 8092; 0 is none)' },
      { name: 'worker.coordinators', value: 'list' },
      ...peer,
    ],
    unsupported: { agent: 'agent.run; use harness.run' },
    load: async (): Promise<Run> => (await import('./commands/worker.ts')).worker,
  },
  {
    name: 'move',
    summary: 'Let a run go on without the machine that has its files',
    args: ['<workflow>'],
    flags: [
      runId,
      {
        name: 'from',
        value: 'name',
        help: "the filesystem to leave (default: any that is down, or else the run's own)",
      },
      { name: 'to', value: 'name', help: 'a worker or a filesystem (default: any that may take it)' },
    ],
    load: async (): Promise<Run> => (await import('./commands/move.ts')).move,
  },
  {
    name: 'migrate',
    summary: "Copy this home's SQLite store and its runs' files into PostgreSQL",
    load: async (): Promise<Run> => (await import('./commands/migrate.ts')).migrate,
  },
  {
    name: 'keys create',
    summary: 'Make an API key, and print it',
    args: ['<name>'],
    flags: [
      role,
      { name: 'surface', value: 'name', help: 'limit it to rest_api or mcp' },
      { name: 'expires', value: 'duration', help: 'how long it lasts, such as 90d (default: for good)' },
    ],
    load: async (): Promise<Run> => (await import('./commands/keys.ts')).create,
  },
  {
    name: 'keys link',
    summary: 'Print a link that logs one browser in, as you or as the name given',
    args: ['[name]'],
    flags: [
      { ...role, help: `${ROLES} (default: admin for you, operator for a name)` },
      { name: 'page', value: 'path', help: 'where it lands, such as /dag-runs/fix/r7' },
      { name: 'expires', value: 'duration', help: 'how soon it must be used (default: 24h)' },
    ],
    load: async (): Promise<Run> => (await import('./commands/keys.ts')).link,
  },
  {
    name: 'keys list',
    summary: 'List keys and login links',
    flags: [json],
    load: async (): Promise<Run> => (await import('./commands/keys.ts')).list,
  },
  {
    name: 'keys revoke',
    summary: 'Revoke the keys and login links with a name or id, and their logins',
    args: ['<name>'],
    load: async (): Promise<Run> => (await import('./commands/keys.ts')).revoke,
  },
  {
    name: 'users add',
    summary: 'Add a user; the password is asked for, or read from standard input',
    args: ['<name>'],
    flags: [role],
    load: async (): Promise<Run> => (await import('./commands/users.ts')).add,
  },
  {
    name: 'users list',
    summary: 'List users',
    flags: [json],
    load: async (): Promise<Run> => (await import('./commands/users.ts')).list,
  },
  {
    name: 'users password',
    summary: "Change a user's password",
    args: ['<name>'],
    load: async (): Promise<Run> => (await import('./commands/users.ts')).password,
  },
  {
    name: 'users role',
    summary: "Change a user's role",
    args: ['<name>'],
    flags: [{ ...role, help: ROLES, required: true }],
    load: async (): Promise<Run> => (await import('./commands/users.ts')).role,
  },
  {
    name: 'users remove',
    summary: 'Remove a user',
    args: ['<name>'],
    load: async (): Promise<Run> => (await import('./commands/users.ts')).remove,
  },
];
