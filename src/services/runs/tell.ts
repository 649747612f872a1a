import type { FoundMark } from '../../process/mark.ts';
import { hasLost } from '../../run/best-of.ts';
import type { Actor } from '../../run/events.ts';
import { type Arrival, agentAttempt, arrivalAt, pendingMessages } from '../../run/messages.ts';
import type { StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import { isFinished, isSettled } from '../../run/status.ts';
import { describeArrival } from '../../run/views/message-view.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { openLineage, readRun, retryOnConflict } from '../../runtime/journal/find-run.ts';
import { commitAndLog } from '../../runtime/journal/run-log.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { listFirst } from '../../values/text.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { isCodingAgent } from '../../workflow/step.ts';
import { stepCalling, unlock } from './decide.ts';
import { ensureCarriedOn } from './resume.ts';

/** For all that waits for one step, which must fit a command line beside its prompt. */
const MAX_PENDING_KIB = 32;

export interface TellRequest {
  readonly text: string;
  /** A step's id, name or node id. By default the one agent that is working. */
  readonly step?: string;
  readonly actor: Actor;
  /** The marks on the process that asks, when it is not this one. */
  readonly senderMarks?: readonly FoundMark[];
}

export interface Told {
  readonly step: string;
  /** The child run that has the step. */
  readonly subDAGRunId?: string;
  readonly arrival: Arrival;
  /** `arrival`, as a sentence. */
  readonly description: string;
}

interface AgentStep {
  readonly state: RunState;
  readonly node: StepNode;
}

/** Stores a message for a coding agent of the run, or of a run below it, and says how it will arrive. */
export async function tellAgent(engine: Engine, row: RunRow, request: TellRequest): Promise<Told> {
  const { actor, senderMarks } = request;
  const text = request.text.trim();
  if (text === '' || text.includes('\0')) throw new Refusal('invalid', 'a message must be text, and not empty');
  const intruder = await stepCalling(engine, row.rootKey, senderMarks);
  if (intruder) throw new Refusal('forbidden', `the message came from ${intruder}, and only a person may send one`);

  const told = await retryOnConflict(async (): Promise<Told> => {
    const state = await readRun(engine, (await engine.store.run(row.key)) ?? row);
    refuseEnded(state);
    const target = chooseAgent(await agentSteps(engine, state), request.step);
    const lineage = await openLineage(engine, target.state.origin.key);
    const problem = await unlock(engine, lineage);
    if (problem) throw new Refusal('conflict', `the message was not stored, since it cannot be masked: ${problem}`);
    const [journal] = lineage;
    const { id } = target.node;
    refuseEnded(journal.state);
    refuseOverflow([text, ...pendingMessages(journal.state, id).map((message) => message.text)]);
    journal.stage({ type: 'message.told', node: id, text, actor });
    // A review in any run above lists it too.
    for (const [index, above] of lineage.slice(1).entries()) {
      const caller = lineage[index]?.state.origin.parent?.node;
      if (caller) above.stage({ type: 'message.told', node: caller, childStep: id, text, actor });
    }
    await commitAndLog(...lineage);
    const node = journal.state.nodes.get(id) ?? target.node;
    return {
      step: id,
      subDAGRunId: lineage.length > 1 ? journal.state.origin.id : undefined,
      arrival: arrivalAt(journal.state, node),
      description: describeArrival(journal.state, node),
    };
  });
  // An agent that has outlived its engine works on, but only an engine passes messages to it.
  if (told.arrival !== 'prompt') await ensureCarriedOn(engine, row.rootKey);
  return told;
}

function refuseEnded({ status, halt, origin }: RunState): void {
  if (!isFinished(status) && !halt) return;
  const what = isFinished(status) ? `has ended (${status})` : 'is stopping';
  throw new Refusal('conflict', `run ${runLabel(origin)} ${what}, so no agent would get the message`);
}

function refuseOverflow(texts: readonly string[]): void {
  if (Buffer.byteLength(texts.join('')) <= MAX_PENDING_KIB * 1024) return;
  const remedy = 'put the text in a file, and tell the agent to read that';
  throw new Refusal('too-large', `at most ${MAX_PENDING_KIB} KiB of messages may wait for one agent; ${remedy}`);
}

async function agentSteps(engine: Engine, state: RunState): Promise<AgentStep[]> {
  const steps = [...state.nodes.values()]
    .filter((node) => isCodingAgent(node.step) && !hasLost(node))
    .map((node) => ({ state, node }));
  const live = await engine.store.listRuns({ parentKey: state.origin.key, statuses: ['running', 'waiting', 'queued'] });
  for (const child of live) steps.push(...(await agentSteps(engine, await readRun(engine, child))));
  return steps;
}

/** Of the steps with this name, those whose agents work; failing that those between attempts, yet to start, or any. */
function chooseAgent(steps: readonly AgentStep[], name: string | undefined): AgentStep {
  const named = steps.filter(
    ({ node }) => name === undefined || [node.id, node.step.id, node.step.name].includes(name),
  );
  const [chosen, ...others] =
    [
      named.filter(({ state, node }) => agentAttempt(state, node)),
      named.filter(({ node }) => !isSettled(node.status) && node.status !== 'not_started'),
      named.filter(({ node }) => !isSettled(node.status)),
      named,
    ].find((group) => group.length > 0) ?? [];
  if (!chosen) {
    const known = steps.length > 0 ? `; its agents are ${listed(steps)}` : '';
    throw new Refusal('not-found', `the run has no coding agent${name ? ` in a step "${name}"` : ''}${known}`);
  }
  if (others.length === 0) return chosen;
  throw new Refusal('invalid', `the message could be for ${listed([chosen, ...others])}; name one of them`);
}

function listed(steps: readonly AgentStep[]): string {
  const names = steps.map(
    ({ state: { origin }, node }) => `"${node.id}"${origin.parent ? ` of child run ${origin.id}` : ''}`,
  );
  return listFirst(names, 10);
}
