import { queryClient, SESSION_PATH } from '../api/queries.ts';

/** A browser's tabs share one cookie, so none may go on showing the drafts of a user whom another has replaced. */
const tabs = new BroadcastChannel(`reprise.session ${document.baseURI}`);
tabs.onmessage = rereadSession;

/** Tells the other tabs that somebody has signed in or out. */
export function announceSession(): void {
  tabs.postMessage('changed');
}

export function rereadSession(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: [SESSION_PATH] });
}
