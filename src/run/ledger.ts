import type { Timed, UsageFact } from './events.ts';
import type { LaunchReport } from './launch-reports.ts';
import { type StepNode, withEnclosing } from './node.ts';
import { addSpend, type Reported, type Spend, subtractSpend } from './spend.ts';
import type { RunState } from './state.ts';

/** The usage and conversations of a run's models and coding agents. No reset or retry removes anything from it. */
export interface Ledger {
  /** Children included. Absent until the first call. */
  total?: Spend;
  /** The total when a retry last set the budget. Calls with unreported usage are counted from here. */
  atLastRaise?: Spend;
  /** The first permissions that agents were denied, children's included. */
  readonly denials: string[];
  /** By the launch's key. */
  readonly launches: Map<string, LaunchReport>;
  /** How much of each child run's ledger is in this one, by the child's key. */
  readonly children: Map<string, { readonly total: Spend; readonly denials: number }>;
  /** The last running total of each conversation, by its id. */
  readonly runningTotals: Map<string, Reported>;
  /** The conversations of each step with each coding agent, oldest first. */
  readonly conversations: Map<string, { readonly id: string; readonly operation: number }[]>;
}

const MAX_DENIALS = 1000;

export function emptyLedger(): Ledger {
  return { denials: [], launches: new Map(), children: new Map(), runningTotals: new Map(), conversations: new Map() };
}

/** An operation that a push-back has discarded counts like any other: it was paid for. */
export function applyUsage(state: RunState, event: Timed<UsageFact>): void {
  const { ledger } = state;
  if (event.type === 'launch.reported') {
    ledger.launches.set(event.launch, event);
    return;
  }
  if (event.type === 'child.spent') {
    const known = ledger.children.get(event.child);
    const denials = event.denials?.slice(known?.denials) ?? [];
    ledger.children.set(event.child, { total: event.total, denials: (known?.denials ?? 0) + denials.length });
    charge(state, state.nodes.get(event.node), subtractSpend(event.total, known?.total), denials);
    return;
  }
  const operation = state.operations.get(event.operation);
  const node = operation?.node;
  if (event.type === 'files.changed') {
    const record = node?.attempts.findLast((attempt) => attempt.operation === event.operation);
    if (record) record.changes = event.changes;
    return;
  }
  if (event.launch !== undefined && operation) {
    if (event.launch <= (operation.meteredLaunches ?? 0)) return;
    operation.meteredLaunches = event.launch;
  }
  charge(state, node, event.spend, event.denials ?? []);
  if (!event.conversation || !node) return;
  if (event.runningTotal) ledger.runningTotals.set(event.conversation, event.runningTotal);
  // A critic's conversation is not the step's to continue.
  if (operation?.kind === 'check') return;
  const key = conversationKey(node, event.source);
  const conversations = ledger.conversations.get(key) ?? [];
  conversations.push({ id: event.conversation, operation: event.operation });
  ledger.conversations.set(key, conversations);
}

/** The step's latest conversation from before this operation, so that a replay gets the same answer. */
export function earlierConversation(
  state: RunState,
  node: StepNode,
  source: string,
  operation: number,
  since = 0,
): string | undefined {
  const conversations = state.ledger.conversations.get(conversationKey(node, source));
  return conversations?.findLast((each) => each.operation < operation && each.operation >= since)?.id;
}

function charge(state: RunState, node: StepNode | undefined, spend: Spend, denials: readonly string[]): void {
  const { ledger } = state;
  const kept = denials.slice(0, MAX_DENIALS - ledger.denials.length);
  ledger.total = addSpend(ledger.total, spend);
  ledger.denials.push(...kept);
  for (const each of node ? withEnclosing(node) : []) {
    each.spend = addSpend(each.spend, spend);
    const record = each.attempts.at(-1);
    if (!record) continue;
    record.spend = addSpend(record.spend, spend);
    if (kept.length > 0) record.denials = [...(record.denials ?? []), ...kept];
  }
}

/** A push-back may change a loop's items, so a body step is identified by its item and not by its index. */
function conversationKey(node: StepNode, source: string): string {
  const path = withEnclosing(node).map(({ step, graph: { item } }) => [step.name, item?.loop.entries[item.index]]);
  // A CLI cannot go on in another directory, and a chosen candidate moves from its copy to the workspace.
  return JSON.stringify([source, path, node.copy !== undefined]);
}
