import { judgeReply, type Rules } from '../../../agent/judge.ts';
import { afterOverflow } from '../../../agent/next-move.ts';
import { systemPrompt } from '../../../agent/system-prompt.ts';
import { ModelChain, ModelsExhausted } from '../../../models/model-chain.ts';
import type { ModelMeter, ModelRequest } from '../../../models/request.ts';
import type { Fact } from '../../../run/events.ts';
import { agentOf } from '../../../run/state.ts';
import { Failure } from '../../../values/failure.ts';
import { resolveText } from '../../../values/resolve.ts';
import { readLlm } from '../../../workflow/llm/block.ts';
import { modelChoices, resolveLlm } from '../../../workflow/llm/model-choices.ts';
import type { OwnedRun } from '../../drive/owned-run.ts';
import { WorkMeter } from '../meter.ts';
import type { Work } from '../work.ts';

/** A run is owned anew each time that it resumes or is retried, and then starts from its first model again. */
const chains = new WeakMap<OwnedRun, ModelChain>();
/** A chain outlasts the attempt that opened it, and its calls belong to the present one. */
const meters = new WeakMap<OwnedRun, ModelMeter>();

/** Takes one turn, and returns the facts that must commit together: the decision, and the steps that it starts. */
export async function askModel(work: Work, rules: Rules): Promise<Fact[]> {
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
  const reply = await chain.complete(request(), { signal: work.signal, compact }).catch((error: unknown) => {
    throw error instanceof ModelsExhausted ? new Failure(`agent decision failed: ${error.message}`) : error;
  });
  const { facts, starts } = judgeReply(agentOf(work.state), reply, rules);
  const operation = work.operation.number;
  return [...facts, ...starts.map((start): Fact => ({ type: 'step.chosen', operation, ...start }))];
}

/** In the run's own scope, so that no step's output can redirect the conversation or the key. */
async function openChain(run: OwnedRun, { mask }: Rules): Promise<ModelChain> {
  const {
    journal,
    environment: { scope },
    log,
  } = run;
  const written = readLlm(journal.state.workflow.sections.llm);
  const llm = await resolveLlm(written, (text) => resolveText(text, scope, { emptyParams: true }));
  const report = (line: string): void => log.notice(line);
  const meter: ModelMeter = {
    admit: async (source): Promise<void> => meters.get(run)?.admit(source),
    record: (source, used): void => meters.get(run)?.record(source, used),
  };
  return new ModelChain(modelChoices(llm), { variables: scope.variables, mask, report, meter }, 'agent models');
}
