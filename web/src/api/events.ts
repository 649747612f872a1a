import { useEffect, useState } from 'react';
import type { RunChanged } from '../../../src/api/schemas/cockpit.ts';
import { apiUrl } from './client.ts';
import { refreshLive } from './queries.ts';

const PAUSE_MS = 300;
const RECONNECT_MS = 2000;

/** A run's own routes change only with that run, or with the child run that they name. Any other may list it. */
function touches(runIds: ReadonlySet<string>, path: string): boolean {
  const [, root, , ...rest] = (path.split('?')[0] ?? '').split('/').map(decodeURIComponent);
  return root !== 'dag-runs' || rest.length === 0 || rest.some((segment) => runIds.has(segment));
}

/** Refreshes live queries on the server's events. Returns the function that disconnects. */
function listen(setConnected: (connected: boolean) => void): () => void {
  let source: EventSource | undefined;
  let reconnect: number | undefined;
  let changed = new Set<string>();
  let refreshing = false;

  // One round of requests at a time, however many events a busy server sends.
  const refresh = async (): Promise<void> => {
    if (refreshing) return;
    refreshing = true;
    while (changed.size > 0) {
      const runIds = changed;
      changed = new Set();
      await refreshLive((path) => touches(runIds, path));
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
    refreshing = false;
  };
  const disconnect = (): void => {
    source?.close();
    clearTimeout(reconnect);
  };
  const connect = (): void => {
    disconnect();
    // A browser allows six connections to a server, so tabs in the background give theirs up.
    if (document.hidden) return;
    source = new EventSource(apiUrl('/events'));
    source.addEventListener('ready', () => {
      setConnected(true);
      void refreshLive();
    });
    source.addEventListener('run', (event) => {
      changed.add((JSON.parse(event.data) as RunChanged).dagRunId);
      void refresh();
    });
    source.addEventListener('error', () => {
      setConnected(false);
      // The cause may be a lapsed session, which only an ordinary request can tell.
      if (source?.readyState === EventSource.CLOSED) void refreshLive();
      disconnect();
      reconnect = window.setTimeout(connect, RECONNECT_MS);
    });
  };
  connect();
  document.addEventListener('visibilitychange', connect);
  return () => {
    document.removeEventListener('visibilitychange', connect);
    disconnect();
  };
}

/** Holds the page's one connection to the server's events. Returns whether it is up. */
export function useServerEvents(): boolean {
  const [connected, setConnected] = useState(true);
  useEffect(() => listen(setConnected), []);
  return connected;
}
