import { open } from 'node:fs/promises';
import type { Launch, LaunchResult } from '../../process/launch.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Attempt } from '../action.ts';
import { findProgram } from '../command/find-program.ts';
import { acpDialogue } from './acp.ts';
import { eventsOf, mayResume } from './events.ts';
import { writtenValue } from './flags.ts';
import { type AgentRequest, type Candidate, invocationOf } from './invocation.ts';

type Invocation = Pick<Launch, 'commands' | 'stdin' | 'dialogue' | 'inbox'>;

/** The first four bytes of an ELF file, and of a Mach-O file for one architecture or several. */
const COMPILED = ['7f454c46', 'cffaedfe', 'cafebabe'];

/**
 * Launches an agent with the pending messages in its prompt, and with a way for later ones to reach it. `config` is the
 * candidate's, with the flags that Reprise adds.
 */
export async function launchWithMessages(
  candidate: Candidate,
  config: JsonObject,
  request: AgentRequest,
  attempt: Attempt,
  launch: (invocation: Invocation) => Promise<LaunchResult>,
): Promise<LaunchResult> {
  const { inbox } = attempt;
  const acp = acpDialogue(candidate, request, attempt);
  if (!inbox) return launch({ ...invocationOf({ ...candidate, config }, request, attempt), dialogue: acp });
  const live = await liveInputFlags(candidate, attempt);
  const takes = live ? 'turn' : keepsConversation(candidate, attempt) ? 'resume' : undefined;
  const { texts, path, close } = await inbox.open(takes, !request.conversation);
  let result: LaunchResult | undefined;
  try {
    const prompt = texts.length > 0 ? [request.prompt.trimEnd(), '## Messages', ...texts].join('\n\n') : request.prompt;
    const provider = live ? { ...candidate.provider, readsPromptOnly: true } : candidate.provider;
    const invocation = invocationOf(
      { ...candidate, provider, config: { ...config, ...live } },
      { ...request, prompt },
      attempt,
    );
    result = await launch({
      ...invocation,
      dialogue: live ? { protocol: 'claude' } : acp,
      inbox: path === undefined ? undefined : { path, kills: provider.events?.resume?.forgetsWhenStopped },
    });
    return result;
  } finally {
    await close(result !== undefined && hasReadPrompt(result, candidate));
  }
}

/** The conversation to resume, if messages wait for an agent that was interrupted for them, or finished without them. */
export async function followUpOf(
  { error, wasInterruptedToTell, agent }: LaunchResult,
  candidate: Candidate,
  attempt: Attempt,
): Promise<string | undefined> {
  const mayGoOn =
    (error === undefined || wasInterruptedToTell) && agent?.conversation && keepsConversation(candidate, attempt);
  return mayGoOn && (await attempt.inbox?.needsFollowUp()) ? agent.conversation : undefined;
}

/** A step's own container is made anew for each launch, and the conversation goes with it. */
function keepsConversation(candidate: Candidate, { step: { container } }: Attempt): boolean {
  return mayResume(candidate) && (!container || container === 'root');
}

function hasReadPrompt({ ending, error, agent }: LaunchResult, candidate: Candidate): boolean {
  if (ending === 'not-started') return false;
  if (error === undefined || agent?.conversation) return true;
  return !agent?.unavailable && !eventsOf(candidate)?.resume;
}

/**
 * The flags for a standard input that stays open, if the CLI takes messages there. A script in the CLI's place may
 * look for the prompt among its arguments, or read its input to the end, so it is launched in the plain way.
 */
async function liveInputFlags(candidate: Candidate, attempt: Attempt): Promise<JsonObject | undefined> {
  const { provider, config } = candidate;
  const flags = provider.events?.liveInputFlags;
  if (!flags || !eventsOf(candidate) || attempt.step.container) return undefined;
  if (Object.keys(flags).some((key) => writtenValue(config, key) !== undefined)) return undefined;
  return (await isCompiled(findProgram(provider.binary, attempt))) ? flags : undefined;
}

async function isCompiled(path: string | undefined): Promise<boolean> {
  const file = path && (await open(path).catch(() => undefined));
  if (!file) return false;
  try {
    const { buffer } = await file.read(Buffer.alloc(4), 0, 4, 0);
    return COMPILED.includes(buffer.toString('hex'));
  } finally {
    await file.close();
  }
}
