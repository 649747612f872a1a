import { catalog } from '../../actions/catalog.ts';
import type { Verification } from '../../director/control-calls.ts';
import type { ModelReply, ModelRequest } from '../../models/request.ts';
import type { AttemptResult } from '../../run/events.ts';
import type { StepLogs } from '../../run/log-paths.ts';
import type { StepNode } from '../../run/node.ts';
import { resolvedPolicyOf } from '../../run/resolved-policy.ts';
import type { RunState } from '../../run/state.ts';
import { WORKSPACE } from '../../run/workspace.ts';
import type { CommandEnding, Script } from '../../runtime/context/script.ts';
import type { StepAttempt } from '../../runtime/context/step-attempt.ts';
import type { Work } from '../../runtime/context/work.ts';
import { isInWorkspace } from '../../runtime/steps/workspace/owner.ts';
import { checkAt, commandEnding, criticVerdict, modelMessage, publishedBy } from '../../testing/answers.ts';
import type { Call, Mismatch } from '../../testing/compare.ts';
import type { Handling, Plan } from '../../testing/plan.ts';
import { isCommand } from '../../testing/step-facts.ts';
import { hasCandidates, keyOfNode } from '../../testing/targets.ts';
import { entryAt, type MockResult, resultsOf } from '../../testing/test-file.ts';
import type { AnswerList } from '../../testing/unused.ts';
import { Failure } from '../../values/failure.ts';
import { type Condition, isCodingAgent } from '../../workflow/step.ts';
import { checkCanStart, resolveCall } from './resolve-call.ts';
import { writeFiles } from './throwaway-trees.ts';

/** A step that is not replaced has no last result to end its repeat, and would otherwise spin until the timeout. */
const MAX_REPEATS = 1000;

export interface Execution {
  /** The `nodeIdOf` its node. */
  readonly node: string;
  readonly logs: StepLogs;
  call?: Call;
}

/** Answers for the world as one case's plan says, and notes what was asked. */
export class CaseScript implements Script {
  readonly hasRealSteps: boolean;
  /** The case's run and its descendants, oldest first, by their keys in the store. */
  readonly runs = new Map<string, RunState>();
  /** By the step's key. */
  readonly executions = new Map<string, Execution[]>();
  /** The last one of each node, by its `nodeIdOf`. */
  readonly prompts = new Map<string, string>();
  readonly defaultMocked = new Set<string>();
  /** Every secret that any of the runs has known. */
  readonly secrets = new Set<string>();
  private readonly uses = new Map<string, number>();
  /** The result that each node took last, which decides its checks and its repeat. */
  private readonly latest = new Map<string, MockResult>();

  constructor(
    private readonly plan: Plan,
    /** Where mocks write their files when their step works outside a workspace. */
    private readonly filesDir: string,
    /** Ends the case. */
    private readonly giveUp: (why: Mismatch) => void,
  ) {
    this.hasRealSteps = plan.hasRealSteps;
  }

  keyOf(state: RunState, node: StepNode): string {
    this.runs.set(state.origin.key, state);
    return keyOfNode(this.runs, state, node);
  }

  usesOf(key: string, list: AnswerList): number {
    return this.uses.get(`${list} ${key}`) ?? 0;
  }

  /** Returns how often this was asked for before. */
  use(key: string, list: AnswerList): number {
    const before = this.usesOf(key, list);
    this.uses.set(`${list} ${key}`, before + 1);
    return before;
  }

  /** Ends the case, and returns what to throw. No `continue_on` can then make it pass. */
  refuse(reason: string, field = 'error'): Failure {
    this.giveUp({ field, actual: reason });
    return new Failure(reason);
  }

  isReal(work: Work): boolean {
    return this.stepOf(work).mode === 'real';
  }

  admitLaunch(work: Work): void {
    const { mode, key } = this.stepOf(work);
    if (mode !== 'real')
      throw this.refuse(`${key ? `step ${key}` : 'the run'} would start a command that no mock covers`);
  }

  async body(attempt: StepAttempt): Promise<Partial<AttemptResult> | undefined> {
    const { work, step, streams } = attempt;
    const { key, mode, mock, isDefault } = this.stepOf(work);
    if (!mode) throw this.refuse(`step ${key} was not known before the run, so no mock covers it`);
    if (work.node.pass.resumed) return undefined;
    for (const secret of work.run.journal.secrets.values()) this.secrets.add(secret);
    if (isDefault) this.defaultMocked.add(key);
    const results = resultsOf(mock ?? {});
    const index = this.use(key, 'results');
    const result = entryAt(results, index) ?? {};
    this.latest.set(nodeIdOf(work), result);

    const execution: Execution = { node: nodeIdOf(work), logs: streams.logs };
    this.executions
      .set(key, this.executions.get(key) ?? [])
      .get(key)
      ?.push(execution);
    const call = await resolveCall(attempt);
    execution.call = call;
    if (call.prompt !== undefined) this.notePrompt(work, call.prompt);
    const isEndless = step.repeat && !resolvedPolicyOf(work.node, 'repeat', step.repeat).limit;
    if (mode === 'run' && isEndless && work.node.pass.repeatIndex >= MAX_REPEATS)
      throw this.refuse(`step ${key} has repeated ${MAX_REPEATS} times; its limit leaves the step continuous`, 'limit');
    if (mode !== 'replace') return undefined;
    await checkCanStart(attempt);
    return { ...this.perform(attempt, result), endsRepeat: isEndless && index >= results.length - 1 };
  }

  private perform(
    { work, step, context, streams, agentDirs }: StepAttempt,
    result: MockResult,
  ): Partial<AttemptResult> {
    const { exit_code: exitCode = 0, stdout = '', stderr = '', outputs, files = {} } = result;
    const isInside = isInWorkspace(work.run, context.cwd);
    if (isCodingAgent(step)) agentDirs.add(isInside ? WORKSPACE : context.cwd);
    const isThrowaway = isInside || (!step.checks && context.cwd === work.state.origin.places.workDir);
    const texts = Object.entries(files).map(([path, text]) => [path, text === null ? null : String(text)] as const);
    writeFiles(isThrowaway ? context.cwd : this.filesDir, texts);
    streams.write('stdout', stdout);
    streams.write('stderr', stderr);
    if (exitCode !== 0) return { outcome: 'failed', exitCode, error: `exit status ${exitCode}` };
    return { published: publishedBy(step, outputs, catalog) };
  }

  /** The prompt of a candidate is also that of its step. */
  private notePrompt({ state, node }: Work, prompt: string): void {
    const owner = node.graph.item?.loop.owner;
    this.prompts.set(nodeIdOf({ state, node }), prompt);
    if (owner && hasCandidates(owner.step)) this.prompts.set(nodeIdOf({ state, node: owner }), prompt);
  }

  verdict(work: Work, condition: Condition): boolean | undefined {
    if (!isCommand(condition)) return undefined;
    const { key, mock, isDefault } = this.stepOf(work);
    const { kind, node } = work.operation;
    const ofStep = kind === 'check' ? this.latest.get(nodeIdOf(work))?.condition : mock?.precondition;
    const verdict = node ? ofStep : !work.state.origin.parent && this.plan.testCase.precondition;
    if (verdict && isDefault) this.defaultMocked.add(key);
    return verdict ? verdict === 'met' : undefined;
  }

  commandCheck(work: Work, index: number, isBaseline: boolean): CommandEnding | undefined {
    const { mode, mock } = this.stepOf(work);
    if (mode === 'real') return undefined;
    const { output, ...ending } = commandEnding(
      checkAt(isBaseline ? mock?.baseline : this.latest.get(nodeIdOf(work))?.checks, index),
    );
    return { ending: 'exited', stderrTail: output, ...ending };
  }

  criticReply(work: Work, index: number | 'choice'): string | undefined {
    const { mode, mock } = this.stepOf(work);
    if (mode === 'real') return undefined;
    // With no candidate named, the engine takes the first that passed.
    if (index === 'choice') return JSON.stringify({ candidate: mock?.candidate ?? 0, reason: 'as the test says' });
    return criticVerdict(checkAt(this.latest.get(nodeIdOf(work))?.checks, index));
  }

  modelReply(work: Work, { system, messages }: ModelRequest): ModelReply {
    const { key, mock } = this.stepOf(work);
    const number = this.use(key, 'turns');
    const turn = mock?.turns?.[number];
    const said = messages.filter(({ role }) => role !== 'assistant').map(({ text }) => text);
    this.prompts.set(nodeIdOf(work), [system, ...said].join('\n\n'));
    if (!turn)
      throw this.refuse(
        `${key} is asked for turn ${number + 1}, and its mock has ${number}; it was last told: ${said.at(-1)}`,
      );
    return { message: modelMessage(turn, number) };
  }

  verification(work: Work): Verification {
    const { key, mock } = this.stepOf(work);
    const { error, output } = commandEnding(entryAt(mock?.verify ?? [], this.use(key, 'verify')) ?? 'passed');
    return error ? { error, stdout: output } : {};
  }

  /** An operation of the whole run has no step, and so no mode. */
  private stepOf(work: Work): Partial<Handling> & { readonly key: string } {
    const key = work.operation.node ? this.keyOf(work.state, work.node) : '';
    return { key, ...this.plan.steps.get(key) };
  }
}

/** Tells a node from all others of the case's runs. */
export function nodeIdOf({ state, node }: Pick<Work, 'state' | 'node'>): string {
  return `${state.origin.key} ${node.id}`;
}
