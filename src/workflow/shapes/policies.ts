import { count, flag, type Keys, map, SCALAR, type Shape, text, textOrList } from './shape.ts';

const SIGNALS =
  'ABRT ALRM BUS CHLD CONT FPE HUP ILL INT IO IOT KILL PIPE PROF QUIT SEGV STOP SYS TERM TRAP TSTP TTIN TTOU URG USR1 USR2 VTALRM WINCH XCPU XFSZ';

const NOT_TEXT = 'precondition value must be a string, and not blank';

function conditionText(about: string): Shape {
  return text(about, { wrongKind: NOT_TEXT, empty: NOT_TEXT, refusesNull: true });
}

export const preconditionsShape: Shape = {
  kinds: ['string', 'array'],
  about: 'Conditions that must all be met first.',
  wrongKind: 'precondition must be a string or an array of strings',
  items: {
    kinds: ['string', 'object'],
    wrongKind: NOT_TEXT,
    unknownKey: (key) => `precondition has invalid key: ${key}`,
    keys: {
      condition: conditionText('A command that must exit 0, or with `expected`, a value to match.'),
      eval: conditionText('A value to match, after command substitution.'),
      expected: conditionText('A whole line, `re:<pattern>` or `num:<comparison>`.'),
      negate: { ...flag('Reverses the result.'), wrongKind: 'precondition negate must be a boolean' },
    },
  },
};

const envValue: Shape = { schema: { type: [...SCALAR, 'null'] } };

export const envShape: Shape = {
  kinds: ['object', 'array'],
  about: 'Environment variables, in order: each may read the ones before it.',
  wrongKind: 'env must be map or array',
  values: envValue,
  items: { kinds: ['object', 'string'], wrongKind: 'env item is invalid: expected map or string', values: envValue },
};

const exitCodes: Shape = { kinds: ['array'], items: { kinds: ['integer'] } };

export const backoffShape: Shape = {
  kinds: ['boolean', 'number'],
  about: 'Multiplies the pause each time: `true` doubles it, and a number must exceed 1.',
};

function quantity(name: string, about: string, missing?: string): Shape {
  const invalid = `${name} must be an integer from 0, or a reference`;
  return count(about, {
    kinds: ['integer', 'string'],
    pattern: /^\s*\d+\s*$|\$/,
    mismatch: (value) => `${invalid}, not "${value}"`,
    wrongKind: invalid,
    missing,
  });
}

export function requiredOfRetry(key: string): string {
  return `${key} is required when retry_policy is specified`;
}

const longestPause = quantity('max_interval_sec', 'The longest pause, in seconds.');

/** The step keys that `defaults` can supply. */
export const policyKeys: Keys = {
  env: envShape,
  preconditions: preconditionsShape,
  continue_on: {
    kinds: ['string', 'object'],
    about: 'When the steps after this one run although it failed or was skipped.',
    choices: ['skipped', 'failed'],
    mismatch: (value) => `continue_on: expected 'skipped' or 'failed', not "${value}"`,
    unknownKey: (key) => `continue_on: unknown key "${key}"`,
    keys: {
      failure: flag('Tolerates any failure.'),
      failed: flag('The same as `failure`.'),
      skipped: flag('The steps after this one run although it was skipped.'),
      exit_code: { ...exitCodes, kinds: ['integer', 'array'], about: 'Tolerates these exit codes.' },
      output: textOrList('Tolerates a failure whose stdout holds this text, or matches `re:<pattern>`.'),
      mark_success: flag('Records a tolerated failure as a success.'),
    },
  },
  retry_policy: map('Runs the step again after a failure.', {
    limit: quantity('limit', 'How many more attempts.', requiredOfRetry('limit')),
    interval_sec: quantity('interval_sec', 'The pause between attempts, in seconds.', requiredOfRetry('interval_sec')),
    backoff: backoffShape,
    max_interval_sec: longestPause,
    exit_code: { ...exitCodes, about: 'Only these exit codes are retried.' },
  }),
  repeat_policy: map('Runs the step in a loop.', {
    repeat: {
      kinds: ['string', 'boolean'],
      about: 'Whether the loop goes on while, or until, its test is met.',
      choices: ['while', 'until'],
      mismatch: (value) => `invalid value for repeat: "${value}"`,
      wrongKind: 'invalid value for repeat; it must be while, until or true',
    },
    condition: text('A command, or with `expected`, a value to match.'),
    expected: text('A whole line, `re:<pattern>` or `num:<comparison>`.'),
    exit_code: { ...exitCodes, about: 'The test is met when the step exits with one of these codes.' },
    limit: quantity('limit', 'The most executions.'),
    on_limit: text('How the step ends when `limit` is reached.', { choices: ['succeed', 'fail'] }),
    interval_sec: quantity('interval_sec', 'The pause between executions, in seconds.'),
    backoff: backoffShape,
    max_interval_sec: longestPause,
  }),
  timeout_sec: count('The time allowed for each attempt, in seconds. 0 is no limit.'),
  idle_timeout_sec: count(
    'How long a command may print nothing before it is ended and fails, in seconds. 0 is no limit. The default is 1800 for a coding agent whose events are read, and otherwise 0.',
  ),
  signal_on_stop: text('The signal that stops the step. The default is SIGTERM.', {
    pattern: new RegExp(`^(SIG(${SIGNALS.replaceAll(' ', '|')}))?$`),
    mismatch: (value) => `invalid signal "${value}"; give a name such as SIGINT`,
  }),
  mail_on_error: flag('Sends `error_mail` when the step fails.'),
};
