import { useState } from 'react';
import { request } from './client.ts';

/** Not `randomUUID`, which a page that is served over plain HTTP lacks. */
function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

/**
 * Posts to a route that creates something. All of one form's requests carry the same key, so a second click, or a
 * second try after a lost reply, gets what the first one made.
 */
export function useCreate(): <T>(path: string, body?: object) => Promise<T> {
  const [key] = useState(newKey);
  return async (path, body = {}) => {
    const headers = { 'Content-Type': 'application/json', 'Idempotency-Key': key };
    return (await request(path, { method: 'POST', headers, body: JSON.stringify(body) })).json();
  };
}
