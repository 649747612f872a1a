import { sql } from 'kysely';
import type { Client } from 'pg';
import { objectIn, tryParseJson } from '../../values/json.ts';
import type { Announce, ForeignCommits } from '../sql-store.ts';

const CHANNEL = 'reprise';
/** A payload must be under 8,000 bytes. With more runs than this, it only says that something has changed. */
const MAX_RUNS_NAMED = 100;
const RECONNECT_MS = 1000;
/** A dead connection reports nothing, so it is pinged. */
const PING_MS = 5000;

interface NotifyPayload {
  readonly sender: string;
  readonly runs?: [key: string, seq: number][];
  readonly isRoutine: boolean;
}

export function announcer(sender: string): Announce {
  return async (db, { runs, isRoutine }): Promise<void> => {
    const payload: NotifyPayload = { sender, runs: runs.size > MAX_RUNS_NAMED ? undefined : [...runs], isRoutine };
    await sql`select pg_notify(${CHANNEL}, ${JSON.stringify(payload)})`.execute(db);
  };
}

/** Keeps one connection listening. After a reconnect, it reports that anything may have changed. */
export function listenForCommits(newClient: () => Client, self: string): ForeignCommits {
  return (listener) => {
    let client: Client | undefined;
    let timer: NodeJS.Timeout | undefined;

    function drop(): void {
      clearTimeout(timer);
      client?.connection.stream.destroy();
      client = undefined;
    }

    function connect(): void {
      const own = newClient();
      client = own;
      const lose = (): void => {
        if (client !== own) return;
        drop();
        timer = setTimeout(connect, RECONNECT_MS);
      };
      const ping = (): void => {
        if (client === own) timer = setTimeout(() => own.query('select').then(ping, lose), PING_MS);
      };
      own.on('error', lose).on('notification', ({ payload = '' }) => {
        const { sender, runs, isRoutine } = parse(payload);
        if (sender !== self) listener(runs && { runs: new Map(runs), isRoutine: isRoutine === true, isForeign: true });
      });
      own
        .connect()
        .then(() => own.query(`listen ${CHANNEL}`))
        .then(() => client === own && listener())
        .then(ping, lose);
    }

    connect();
    return drop;
  };
}

/** An operator may wake everyone with a bare NOTIFY. */
function parse(payload: string): Partial<NotifyPayload> {
  return objectIn(tryParseJson(payload));
}
