import { ASK_USER, buildCatalog, type OfferedStep } from '../../../director/catalog.ts';
import type { TurnRules } from '../../../director/interpret-reply.ts';
import { limitsOf } from '../../../director/limits.ts';
import { agentOf, DIRECTOR } from '../../../run/state.ts';
import { Failure } from '../../../values/failure.ts';
import { AS_PROMPT, resolveText } from '../../../values/resolve.ts';
import type { Scope } from '../../../values/scope.ts';
import { maskText } from '../../../values/secrets.ts';
import { readLlm } from '../../../workflow/llm/block.ts';
import { resolveSuppliedParams } from '../../../workflow/params/supplied.ts';
import type { Step } from '../../../workflow/step.ts';
import type { Workflow } from '../../../workflow/workflow.ts';
import type { Work } from '../../context/work.ts';
import { findChild } from '../../definition/pin.ts';

export async function openRules(work: Work, scope: Scope): Promise<TurnRules> {
  const { workflow, origin } = work.state;
  const declared = workflow.steps.filter(({ name }) => name !== DIRECTOR && name !== ASK_USER);
  return {
    catalog: buildCatalog(await Promise.all(declared.map((step) => offerOf(work, step, scope)))),
    limits: limitsOf(readLlm(workflow.sections.llm)),
    isChildRun: origin.parent !== undefined,
    mask: (text): string => maskText(text, work.run.journal.secrets),
  };
}

/** Resolves what the author tells the model, and records it unless it is what the journal has already. */
export async function brief(work: Work, scope: Scope): Promise<void> {
  const { sections, goals } = work.state.workflow;
  const written = [readLlm(sections.llm).system ?? '', ...goals.map(({ description }) => description)];
  const texts = await Promise.all(written.map((text) => resolveText(text, scope, AS_PROMPT)));
  const agent = agentOf(work.state);
  const known = [agent.system, ...[...agent.goals.values()].map(({ description }) => description)];
  if (texts.every((text, index) => text === known[index])) return;
  const [system = '', ...descriptions] = texts;
  await work.driver.record([{ type: 'agent.briefed', system, descriptions }]);
}

async function offerOf(work: Work, step: Step, scope: Scope): Promise<OfferedStep> {
  const { body } = step;
  if (body.kind !== 'child') return { step };
  const child = lookUp(work, await resolveText(body.workflow, scope));
  // Each item is then all the params of its child.
  if (body.parallel && body.params === undefined) return { step, child };
  const { values } = await resolveSuppliedParams(body.params ?? [], (text) => resolveText(text, scope));
  const pinned = values.flatMap(({ name }) => name ?? []);
  if (pinned.length < values.length) {
    throw new Failure(`step "${step.name}": agent child DAG parameters must be named; write each as name=value`);
  }
  return { step, child, pinned };
}

/** A child that is missing or broken fails its step, if the model ever chooses that. */
function lookUp({ run }: Work, name: string): Workflow | undefined {
  try {
    return findChild(run.journal.loaded, name, run.engine.host).workflow;
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
