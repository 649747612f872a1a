import { count, flag, type Keys, type Shape, text, textList } from './shape.ts';

const NOT_A_CHECK = 'a check must be a command in quotes, or a map with run or critic';

const checkShape: Shape = {
  kinds: ['string', 'object'],
  wrongKind: NOT_A_CHECK,
  empty: NOT_A_CHECK,
  refusesNull: true,
  unknownKey: (key) => `a check does not support "${key}"; if this is a command with a colon, put it in quotes`,
  keys: {
    run: text('A command that must exit 0.', { empty: NOT_A_CHECK }),
    critic: { kinds: ['object'], about: 'Another coding agent that judges the change, given as the `with` of one.' },
    sandbox: flag('With `false`, this check runs outside the sandbox.'),
  },
};

/** The keys of a coding agent's step that repeat it until its work passes. */
export const checkKeys: Keys = {
  checks: { kinds: ['array'], about: "What a coding agent's work must pass, in order.", items: checkShape },
  max_attempts: count('How often the agent may try to pass its checks. The default is 4.', { minimum: 1 }),
  protect: textList('Globs of the files that the agent must not change.'),
  when_stuck: text('Whether a step that cannot pass its checks fails, which is the default, or asks a person.', {
    choices: ['fail', 'ask'],
  }),
  baseline: {
    kinds: ['boolean', 'string'],
    about:
      'Whether the command checks also run before the first attempt. With `ask`, a failure then is put to a person. The default is `true`.',
  },
};
