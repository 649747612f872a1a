import type { Launch } from '../../process/launch.ts';
import { Failure } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import { argumentProblem } from '../command/arguments.ts';
import type { CommandPlace } from '../command/place.ts';
import { flagsOf } from './flags.ts';
import type { Provider } from './providers.ts';

/** A provider as one step configures it. */
export interface Candidate {
  readonly name: string;
  readonly provider: Provider;
  readonly config: JsonObject;
}

export interface Request {
  readonly prompt: string;
  /** Empty when there is none. */
  readonly stdin: string;
  /** The id of the conversation to continue. */
  readonly conversation?: string;
}

type Masking = Pick<CommandPlace, 'mask'>;

/** The command line and standard input that put a request to a coding agent. */
export function invocationOf(
  candidate: Candidate,
  request: Request,
  place: Masking,
): Pick<Launch, 'commands' | 'stdin'> {
  const { binary, prefix = [], promptPosition, events } = candidate.provider;
  const resume = events && request.conversation ? [events.resumeWord, request.conversation] : [];
  const flags = [...flagArguments(candidate, place), ...resume];
  const { args, stdin } = deliver(candidate, request, place);
  const isPromptLast = promptPosition === 'after_flags' || (resume.length > 0 && events?.resumesBySubcommand);
  const rest = isPromptLast ? [...flags, ...args] : [...args, ...flags];
  return { commands: [{ program: binary, args: [...prefix, ...rest] }], ...(stdin && { stdin: { text: stdin } }) };
}

function flagArguments({ config, provider }: Candidate, place: Masking): string[] {
  return flagsOf(config, provider).flatMap(({ token, args }) => {
    const problem = args.map((arg) => (arg === token ? undefined : argumentProblem(arg, place))).find(Boolean);
    if (problem)
      throw new Failure(`harness: the value of ${token} ${problem}; give it to the agent through env or a file`);
    return args;
  });
}

function deliver(
  { name, provider }: Candidate,
  request: Request,
  place: Masking,
): { args: readonly string[]; stdin: string } {
  const { promptFlag, readsPrompt, readsPromptOnly, foldsStdin, custom } = provider;
  const joined = request.stdin ? `${request.prompt}\n\n${request.stdin}` : request.prompt;
  const prompt = foldsStdin ? joined : request.prompt;
  const looksLikeOption = prompt.startsWith('-') && provider.prefix?.at(-1) !== '--';
  const problem = looksLikeOption
    ? 'starts with "-", so it would be read as an option'
    : argumentProblem(prompt, place);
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
