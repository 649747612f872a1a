// The guarantees, as checks of a store against what really happened. The simulation and the SIGKILL test share them.

import { apply, fold } from '../../src/run/apply.ts';
import { isActive, isFinished, isSettled, isSuccess } from '../../src/run/status.ts';
import { storedDefinition } from '../../src/runtime/definition/definition.ts';
import { isCodingAgent } from '../../src/workflow/step.ts';

const duplicates = (items) => items.filter((item, index) => items.indexOf(item) !== index);

/**
 * Returns what is wrong with runs that should all have finished. `launches` are the commands that started, each with a
 * `key` that begins `<run key>.<operation>.`; `acknowledged` and `asked` are what `idOf` makes of a decision's event.
 */
export async function brokenGuarantees(store, keys, facts) {
  const { launches, acknowledged, idOf } = facts;
  const problems = duplicates(launches.map(({ key }) => key)).map((key) => `an attempt ran twice: ${key}`);
  const decisions = [];
  for (const key of keys) {
    const row = await store.run(key);
    const events = (await store.events(key, 0)).map((text) => JSON.parse(text));
    const own = launches.filter((launch) => launch.key.startsWith(`${key}.`));
    const found = await checkJournal(store, row, events, { ...facts, launches: own });
    if (!isFinished(row.status)) found.push(`it is left ${row.status}`);
    problems.push(...found.map((problem) => `run ${keys.indexOf(key)} (${row.name}): ${problem}`));
    decisions.push(...events.map(idOf).filter(Boolean));
  }
  for (const id of acknowledged) if (!decisions.includes(id)) problems.push(`an acknowledged decision is lost: ${id}`);
  return [...problems, ...duplicates(decisions).map((id) => `a decision is stored twice: ${id}`)];
}

async function checkJournal(store, row, [created, ...events], facts) {
  const { file, document } = created.origin;
  const state = fold((await storedDefinition(store, row.definition)).locate(file, document).workflow, [created]);
  const problems = [];
  const lastLaunches = new Map();
  const usages = [];
  for (const event of events) {
    const node = state.steps.nodes.get(event.node);
    if (event.type.endsWith('.started') && node?.status === 'not_started') problems.push(...bypassed(state, node));
    if (event.type.startsWith('task.') && !facts.asked.has(facts.idOf(event))) problems.push('nobody made a decision');
    if (event.type === 'attempt.ended') {
      const { node: ended, cancelled } = state.operations.get(event.operation);
      const launch = facts.launches.find(({ key }) => key.startsWith(`${row.key}.${event.operation}.`));
      if (!cancelled) problems.push(...misreported(ended, event, launch, facts));
      if (launch && lastLaunches.get(ended.id)?.endedAt > launch.startedAt)
        problems.push(`${ended.id} ran beside itself`);
      const usageCount = usages.filter((operation) => operation === event.operation).length;
      if (launch?.isAgent && usageCount !== 1)
        problems.push(`the usage of ${ended.id} is recorded ${usageCount} times`);
      if (launch && !launch.isOutOfReach) lastLaunches.set(ended.id, launch);
    }
    if (
      event.type === 'step.paused' &&
      state.nodes.get(event.node).pass.outage &&
      isCodingAgent(state.nodes.get(event.node).step)
    )
      problems.push(`a usage limit cost ${event.node} a ${event.before}`);
    if (event.type === 'check.ended') problems.push(...misjudged(row.key, event, facts));
    if (event.type === 'step.ended' && event.status === 'succeeded') problems.push(...unchecked(node));
    if (event.type === 'usage.recorded') usages.push(event.operation);
    try {
      apply(state, event);
    } catch (error) {
      return [...problems, `its journal cannot be folded: ${error.message}`];
    }
  }
  for (const { id, status } of isFinished(state.status) ? state.nodes.values() : [])
    if (isActive(status)) problems.push(`${id} is left ${status}`);
  if (state.status !== row.status) problems.push(`its journal says ${state.status}, and its row ${row.status}`);
  return problems;
}

function bypassed(state, { id, step }) {
  return step.depends.flatMap((name) => {
    const { status, rounds, step: before } = state.steps.nodes.get(name);
    const isTask = before.body.kind === 'task';
    const needsPerson = isTask ? status !== 'skipped' : before.approval && isSuccess(status);
    const isPassed = needsPerson ? rounds.at(-1)?.decision?.kind === 'completed' : isSettled(status);
    return isPassed ? [] : `${id} bypassed ${name}, which was ${status}`;
  });
}

/** No fault of the engine may become a step's result, unless it took the step's keeper or its lease. */
function misreported({ id, step }, { outcome, error = '', unavailableAgent }, launch, { mayInterrupt }) {
  if (mayInterrupt && error.includes('interrupted')) return [];
  if (/store|taken over|interrupted|child run \S+ running/.test(error)) return [`${id} failed with: ${error}`];
  if (step.body.kind !== 'run' && !isCodingAgent(step)) return [];
  if (!launch && unavailableAgent?.reason === 'usage-limit') return [];
  if (!launch) return [`${id} is recorded as ${outcome}, and never ran: ${error}`];
  if (!launch.result) return [`${id} is recorded as ${outcome}, and never ended`];
  const truth = launch.result.error ? 'failed' : 'succeeded';
  return outcome === truth ? [] : [`${id} ${truth}, and is recorded as ${outcome}`];
}

/** A command check is recorded as passed only if it ran and passed. */
function misjudged(key, { operation, judgement }, { launches }) {
  const ran = launches.filter((launch) => launch.key.startsWith(`${key}.${operation}.check-`));
  const passed = judgement?.outcomes.filter((outcome) => outcome.kind === 'command' && outcome.passed) ?? [];
  const isTrue = passed.length <= ran.filter(({ result }) => result && !result.error).length;
  return isTrue ? [] : [`a check of operation ${operation} is recorded as passed, and did not pass`];
}

/** An agent's step succeeds by itself only once each of its checks has passed or been accepted. */
function unchecked(node) {
  const { checks, continueOn } = node?.step ?? {};
  if (!checks || continueOn.markSuccess) return [];
  const outcomes = node.attempts.at(-1)?.judgement?.outcomes ?? [];
  const cleared = outcomes.filter(({ kind, passed, isAccepted }) => kind !== 'rule' && (passed || isAccepted));
  return cleared.length === checks.list.length ? [] : [`${node.id} succeeded without passing its checks`];
}
