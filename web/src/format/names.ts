/** The step in which an agent DAG's model decides. */
export const DIRECTOR = '__agent__';

const STEP_TITLES = new Map([
  [DIRECTOR, 'The agent'],
  ['ask_user', "The agent's question"],
]);

/** What to call a step on the page, by its node id. */
export function stepTitle(nodeId: string): string {
  return STEP_TITLES.get(nodeId) ?? nodeId.replace(/(\]\/.*)@\d+$/, '$1 (earlier)');
}

const TRIGGER_TITLES = new Map([
  ['subdag', 'parent run'],
  ['catchup', 'catch-up'],
]);

/** Who or what started a run. */
export function startedBy({ triggerActor, triggerType }: { triggerActor?: string; triggerType: string }): string {
  return triggerActor ?? TRIGGER_TITLES.get(triggerType) ?? triggerType;
}
