import { ASK_USER } from '../../../agent/catalog.ts';
import type { Limits } from '../../../agent/limits.ts';
import type { ChildReport, StepReport, Submission } from '../../../agent/observation.ts';
import type { ChildLink, StepNode } from '../../../run/node.ts';
import { exportedOutputs, runVariables } from '../../../run/run-outputs.ts';
import { nodeOf } from '../../../run/state.ts';
import { logsOf } from '../../../run/step-context.ts';
import type { Store } from '../../../store/store.ts';
import { stepValuesOf } from '../../../values/outputs/publish.ts';
import { Journal } from '../../journal/journal.ts';
import type { Work } from '../work.ts';
import { readTails } from './log-tails.ts';

/** Gathers what the model is told of a step that has ended. */
export async function reportOn(work: Work, step: string, limits: Limits): Promise<StepReport> {
  const node = nodeOf(work.state, step);
  const { error, startedAt, endedAt, published = {} } = node.pass;
  const { output, outputsJson } = stepValuesOf(published);
  const links = childLinks(node);
  const logs = links.length === 0 ? logsOf(work.state, node) : undefined;
  const own = {
    status: node.status,
    error,
    startedAt,
    finishedAt: endedAt,
    submission: submissionOf(node),
    output,
    outputsJson,
    ...(logs && readTails(logs, limits)),
  };
  const children: ChildReport[] = [];
  const { store } = work.run.engine;
  for (const link of links) children.push(await work.driver.patiently(() => reportOnChild(store, link)));
  return { ...own, children };
}

function submissionOf({ id, step, rounds, pass }: StepNode): Submission | undefined {
  const round = rounds.at(-1);
  if (!round?.decision || round.openedAt < (pass.startedAt ?? Number.POSITIVE_INFINITY)) return undefined;
  const kind = id === ASK_USER ? 'question' : step.body.kind === 'task' ? 'task' : 'approval';
  return { kind, prompt: round.prompt, input: round.decision.input, actor: round.decision.actor.name };
}

/** Those of the step's last repeat. The children of a chat step are its own affair. */
function childLinks({ step, pass, attempts }: StepNode): ChildLink[] {
  if (step.body.kind !== 'child') return [];
  const first = attempts.find(({ logs, repeatIndex }) => logs === pass.logs && repeatIndex === pass.repeatIndex);
  return [...pass.children.values()].filter(({ operation }) => operation >= (first?.operation ?? 0));
}

/** Read with no secret at hand, so that those of the child stay masked as well. */
async function reportOnChild(store: Store, { key, name, id }: ChildLink): Promise<ChildReport> {
  const row = await store.run(key);
  if (!row) return { name, id, status: 'removed', outputs: {}, variables: {}, failures: [] };
  const { state } = await Journal.open(store, row);
  const failures = [...state.steps.nodes.values()]
    .filter(({ status }) => status === 'failed')
    .map((node) => ({ step: node.id, error: node.pass.error }));
  return { name, id, status: state.status, outputs: exportedOutputs(state), variables: runVariables(state), failures };
}
