import { ASK_USER } from '../../../director/catalog.ts';
import type { AgentLimits } from '../../../director/limits.ts';
import type { ChildObservation, HumanInput, StepObservation } from '../../../director/observation.ts';
import type { ChildLink, StepNode } from '../../../run/node.ts';
import { nodeOf } from '../../../run/state.ts';
import { logsOf } from '../../../run/step-context.ts';
import { exportedOutputs, runVariables } from '../../../run/views/run-outputs.ts';
import { stepValuesOf } from '../../../values/outputs/publish.ts';
import type { Engine } from '../../context/engine.ts';
import type { Work } from '../../context/work.ts';
import { Journal } from '../../journal/journal.ts';
import { readTails } from './log-tails.ts';

/** Gathers what the model is told of a step that has ended. */
export async function reportOn(work: Work, step: string, limits: AgentLimits): Promise<StepObservation> {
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
    ...(logs && readTails(work.run.engine.files, logs, limits)),
  };
  const children: ChildObservation[] = [];
  const { engine } = work.run;
  for (const link of links) children.push(await work.driver.withStoreRetry(() => reportOnChild(engine, link)));
  return { ...own, children };
}

function submissionOf({ id, step, rounds, pass }: StepNode): HumanInput | undefined {
  const round = rounds.at(-1);
  if (!round?.decision || round.openedAt < (pass.startedAt ?? Number.POSITIVE_INFINITY)) return undefined;
  const kind = id === ASK_USER ? 'question' : step.body.kind === 'task' ? 'task' : 'approval';
  return { kind, prompt: round.prompt, input: round.decision.input, actor: round.decision.actor.name };
}

/** The children of the step's last repeat. The tool calls of a chat step are left out. */
function childLinks({ step, pass, attempts }: StepNode): ChildLink[] {
  if (step.body.kind !== 'child') return [];
  const first = attempts.find(({ logs, repeatIndex }) => logs === pass.logs && repeatIndex === pass.repeatIndex);
  return [...pass.children.values()].filter(({ operation }) => operation >= (first?.operation ?? 0));
}

/** The child is read without secrets, so that its own stay masked too. */
async function reportOnChild(engine: Engine, { key, name, id }: ChildLink): Promise<ChildObservation> {
  const row = await engine.store.run(key);
  if (!row) return { name, id, status: 'removed', outputs: {}, variables: {}, failures: [] };
  const { state } = await Journal.open(engine, row);
  const failures = [...state.steps.nodes.values()]
    .filter(({ status }) => status === 'failed')
    .map((node) => ({ step: node.id, error: node.pass.error }));
  return { name, id, status: state.status, outputs: exportedOutputs(state), variables: runVariables(state), failures };
}
