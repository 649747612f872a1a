import type { Launch } from '../../process/launch.ts';
import { Failure } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import { argumentProblem } from '../command/arguments.ts';
import type { CommandContext } from '../command/context.ts';
import { flagsOf } from './flags.ts';
import type { AgentProvider } from './provider.ts';

/** A provider as one step configures it. */
export interface Candidate {
  readonly name: string;
  readonly provider: AgentProvider;
  readonly config: JsonObject;
}

export interface AgentRequest {
  readonly prompt: string;
  /** Empty when there is none. */
  readonly stdin: string;
  readonly conversation?: string;
}

type Masking = Pick<CommandContext, 'mask'>;

/** Builds the command line and standard input that send a request to a coding agent. */
export function invocationOf(
  candidate: Candidate,
  request: AgentRequest,
  context: Masking,
): Pick<Launch, 'commands' | 'stdin'> {
  const { binary, prefix = [], promptPosition, events } = candidate.provider;
  const resume = events?.resume?.word && request.conversation ? [events.resume.word, request.conversation] : [];
  const flags = [...flagArguments(candidate, context), ...resume];
  const { args, stdin } = deliver(candidate, request, context);
  const isPromptLast = promptPosition === 'after_flags' || (resume.length > 0 && events?.resume?.isSubcommand);
  const rest = isPromptLast ? [...flags, ...args] : [...args, ...flags];
  return { commands: [{ program: binary, args: [...prefix, ...rest] }], ...(stdin && { stdin: { text: stdin } }) };
}

function flagArguments({ config, provider }: Candidate, context: Masking): string[] {
  return flagsOf(config, provider).flatMap(({ token, args }) => {
    const problem = args.map((arg) => (arg === token ? undefined : argumentProblem(arg, context))).find(Boolean);
    if (problem)
      throw new Failure(`harness: the value of ${token} ${problem}; give it to the agent through env or a file`);
    return args;
  });
}

function deliver(
  { name, provider }: Candidate,
  request: AgentRequest,
  context: Masking,
): { args: readonly string[]; stdin: string } {
  const { promptFlag, readsPrompt, readsPromptOnly, foldsStdin, refusesOneWord, custom } = provider;
  const joined = request.stdin ? `${request.prompt}\n\n${request.stdin}` : request.prompt;
  const text = foldsStdin ? joined : request.prompt;
  const prompt = refusesOneWord && !/\s/.test(text) ? `${text}\n` : text;
  const looksLikeOption = prompt.startsWith('-') && provider.prefix?.at(-1) !== '--';
  const problem = looksLikeOption
    ? 'starts with "-", so it would be read as an option'
    : argumentProblem(prompt, context);
  if (readsPrompt && (readsPromptOnly || problem)) return { args: readsPrompt, stdin: joined };
  if (problem) {
    const remedy = custom ? 'set prompt_mode: stdin if it can' : 'choose a provider that does, such as claude or codex';
    throw new Failure(
      `harness: the prompt ${problem}. Provider "${name}" does not take a prompt on standard input: ` +
        `change the prompt, or ${remedy}`,
    );
  }
  return { args: promptFlag ? [promptFlag, prompt] : [prompt], stdin: foldsStdin ? '' : request.stdin };
}
