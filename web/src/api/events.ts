import { useEffect, useState } from 'react';
import { apiUrl } from './client.ts';
import { refreshLive } from './queries.ts';

/** Holds the page's one connection to the server's events. Returns whether it is up. */
export function useServerEvents(): boolean {
  const [connected, setConnected] = useState(true);
  useEffect(() => {
    const source = new EventSource(apiUrl('/events'));
    source.onopen = (): void => setConnected(true);
    source.onerror = (): void => setConnected(false);
    source.onmessage = (): void => void refreshLive();
    return (): void => source.close();
  }, []);
  return connected;
}
