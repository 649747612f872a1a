import { defineAction } from './define-action.ts';
import { nonEmpty, required, text } from './inputs.ts';

const message = nonEmpty('The text to write.');

export const logWrite = defineAction({
  name: 'log.write',
  description: 'Writes a message to stdout.',
  // A reference with an empty value makes an empty line, not a failed step.
  inputs: { message: required({ ...message, check: message.read, read: text('').read }) },
  unknownKeys: 'warn',
  replayable: true,
  isPure: true,
  async run({ message }, attempt): Promise<void> {
    attempt.stdout(message.endsWith('\n') ? message : `${message}\n`);
  },
});
