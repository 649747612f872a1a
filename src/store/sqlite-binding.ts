import type Sqlite from 'better-sqlite3';
import { Failure, hasCode, messageOf } from '../values/failure.ts';

/**
 * better-sqlite3 13 ships its binaries, so it needs no install script, but it crashes a Node without Node-API 10
 * (before 22.14). Those get version 12, whose install script downloads or compiles a binary for one major version of Node.
 */
const PACKAGE = Number(process.versions.napi) >= 10 ? 'better-sqlite3-napi' : 'better-sqlite3';

let loading: Promise<typeof Sqlite> | undefined;

/** The better-sqlite3 that suits this Node. If that cannot be loaded, the error says how to install it. */
export function loadSqlite(): Promise<typeof Sqlite> {
  loading ??= load();
  return loading;
}

/** The file of that package, for another process to load. */
export async function sqliteLibrary(): Promise<string> {
  await loadSqlite();
  return require.resolve(PACKAGE);
}

async function load(): Promise<typeof Sqlite> {
  try {
    const Database: typeof Sqlite = (await import(PACKAGE)).default;
    // The addon itself is loaded with the first database.
    new Database(':memory:').close();
    return Database;
  } catch (error) {
    throw new Failure(explain(error));
  }
}

function explain(error: unknown): string {
  const node = `Node ${process.versions.node}`;
  const message = messageOf(error);
  const isMissing = hasCode(error, 'MODULE_NOT_FOUND', 'ERR_MODULE_NOT_FOUND') || message.includes('Could not locate');
  const problem = message.includes('NODE_MODULE_VERSION')
    ? `was built for another version of Node, and this is ${node}`
    : isMissing
      ? `is not installed for ${node}`
      : `cannot be loaded by ${node} (${message})`;
  const needs =
    PACKAGE === 'better-sqlite3'
      ? ' Before Node 22.14, npm must be allowed to run the install script of better-sqlite3, which needs a download or a C++ compiler.'
      : '';
  return `SQLite's binding ${problem}. With this Node, install Reprise again, optional dependencies included (in a clone: npm ci).${needs}`;
}
