import { createHash } from 'node:crypto';
import { interpretReply, type TurnRules } from '../../../director/interpret-reply.ts';
import { afterOverflow } from '../../../director/next-move.ts';
import { systemPrompt } from '../../../director/system-prompt.ts';
import { type ModelChain, ModelsExhausted } from '../../../models/model-chain.ts';
import type { ModelMeter, ModelRequest } from '../../../models/request.ts';
import type { Fact } from '../../../run/events.ts';
import { agentOf } from '../../../run/state.ts';
import { Failure } from '../../../values/failure.ts';
import { AS_PROMPT, resolveText } from '../../../values/resolve.ts';
import { modelChoices, readLlm, resolveLlm } from '../../../workflow/llm/block.ts';
import type { OwnedRun } from '../../context/owned-run.ts';
import type { Work } from '../../context/work.ts';
import { WorkMeter } from '../meter.ts';

/** Each resume or retry makes a new `OwnedRun`, and so starts from the first model again. */
const chains = new WeakMap<OwnedRun, Pick<ModelChain, 'complete'>>();
/** A chain outlasts the attempt that opened it, and its calls belong to the present one. */
const meters = new WeakMap<OwnedRun, ModelMeter>();

/** Takes one turn, and returns the facts that must commit together: the decision, and the steps that it starts. */
export async function askModel(work: Work, rules: TurnRules): Promise<Fact[]> {
  const chain = chains.get(work.run) ?? (await openChain(work.run, rules));
  chains.set(work.run, chain);
  meters.set(work.run, new WorkMeter(work).models);
  const request = (): ModelRequest => {
    const agent = agentOf(work.state);
    return { system: systemPrompt(agent), messages: agent.messages, tools: rules.catalog.tools };
  };
  const compact = async (): Promise<ModelRequest | undefined> => {
    const fact = afterOverflow(agentOf(work.state), rules.limits);
    if (fact) await work.driver.record([fact]);
    return fact && request();
  };
  const scripted = work.run.engine.script?.modelReply(work, request());
  const reply =
    scripted ??
    (await chain.complete(request(), { signal: work.signal, compact }).catch((error: unknown) => {
      throw error instanceof ModelsExhausted ? new Failure(`agent decision failed: ${error.message}`) : error;
    }));
  const { facts, starts } = interpretReply(agentOf(work.state), reply, rules);
  const operation = work.operation.number;
  return [...facts, ...starts.map((start): Fact => ({ type: 'step.chosen', operation, ...start }))];
}

/** Resolves `llm` in the run's scope, so that no step's output can redirect the conversation or the key. */
async function openChain(run: OwnedRun, { mask }: TurnRules): Promise<Pick<ModelChain, 'complete'>> {
  const {
    journal,
    environment: { scope },
    log,
  } = run;
  const written = readLlm(journal.state.workflow.sections.llm);
  const llm = await resolveLlm(written, (text) => resolveText(text, scope, AS_PROMPT));
  const report = (line: string): void => log.notice(line);
  const meter: ModelMeter = {
    admit: async (source): Promise<void> => meters.get(run)?.admit(source),
    record: (source, used): void => meters.get(run)?.record(source, used),
  };
  // Derived from the run, so that it holds across waits and retries, and hashed, so that it names nothing.
  const { name, id } = journal.state.origin;
  const conversation = createHash('sha256').update(`${name}:${id}`).digest('hex').slice(0, 32);
  return run.engine.openModels(
    modelChoices(llm),
    { conversation, variables: scope.variables, mask, report, meter },
    'agent models',
  );
}
