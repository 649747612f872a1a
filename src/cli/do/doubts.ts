import type { Doubt } from '../../services/do/plan.ts';
import type { DoOptions } from '../../workflow/do/do-workflow.ts';
import { print } from '../print/output.ts';
import { readKey, readText } from '../review/keyboard.ts';

const REMEDIES: Readonly<Record<Doubt['option'], string>> = {
  agent: 'Or name another with --agent',
  setup: "Give the set-up command with --setup, or --setup '' for none",
  checks: "Give the command that must pass with --check, or --check '' for none",
  sandbox: 'To go without one, give --no-sandbox',
};

const QUESTIONS = {
  setup: 'Which command makes a fresh checkout ready to work in?',
  checks: "Which command must pass on the agent's work?",
};

export function remedyFor(option: Doubt['option']): string {
  return REMEDIES[option];
}

/** Returns nothing if the person backs out, or if no answer could help. */
export async function askAbout({ option, reason }: Doubt): Promise<DoOptions | undefined> {
  if (option === 'agent') return undefined;
  print(`${reason.charAt(0).toUpperCase()}${reason.slice(1)}.`);
  if (option === 'sandbox') {
    const question = "Go on without one? The checks would run the agent's code as you. [y] yes  [n] no: ";
    return (await readKey(question, ['y', 'n'])) === 'y' ? { sandbox: false } : undefined;
  }
  print(`${QUESTIONS[option]} (Enter for none)`);
  const { text, isCancelled } = await readText('', false);
  if (isCancelled) return undefined;
  return option === 'setup' ? { setup: text.trim() } : { checks: text.trim() ? [text.trim()] : [] };
}
