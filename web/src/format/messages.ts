// The engine words a message once, for scripts and the terminal, and a run stores its errors for good. So Cockpit
// translates them as it shows them: `request` does so for every refusal, and a screen for each error that it reads.

/** Whole phrases, where the terminal's advice or the API's field has a control or another name on the screen. */
const PHRASES: readonly (readonly [RegExp, string])[] = [
  [/^invalid (request body|query): /, ''],
  [/(step )?"__agent__"/g, 'the agent'],
  [/(human task step |step )?"ask_user"/g, "the agent's question"],
  [
    /^.* (is at push-back iteration \d+|has changed: it is in round \d+|was already (completed|pushed back)|changed while it was being decided).*/,
    'this round had stopped waiting before your decision arrived.',
  ],
  [/retry that run with --budget \w+=N/g, 'retry it with a higher budget'],
  [/retry it without --step or --budget first/, 'retry the whole run as it is first'],
  [/(`reprise [a-z -]+?)( --[a-z-]+)+`/g, '$1`'],
  [/^log in, or send a key .*/, 'you are signed out; sign in again'],
  [/: pass \S+=<\w+>/g, ''],
  [/(?<=a budget is for the whole run: )\w+/, 'it'],
  [/required property is missing \(\w+\)/g, 'is required'],
  [/(?<=than )m(?:in|ax)_?[lL]ength (\d+)/g, '$1 characters'],
  [/^the request body is larger than.*/, 'what you wrote is too long.'],
  [/ \(singleton mode\)/, ''],
  [/set allowInsecureHttp/, "turn on the channel's “Allow plain HTTP” setting"],
  [/set allowPrivateNetwork/, "turn on the channel's “Allow a private network” setting"],
  [/^.*:1:1: field 'name': (?=the workflow in )/, ''],
  [/(?<=^|': )has invalid keys: (.+?)(?= \(|$)/gm, '"$1" is not a known key'],
];

/** Dagu's terms, which the API keeps. */
const TERMS: readonly (readonly [RegExp, string])[] = [
  [/\bsub dag-run( ID)?\b/gi, 'child run'],
  [/\bdag-run( ID)?(?= )/gi, 'run'],
  [/(?<!\S)DAG(?!\S)/g, 'workflow'],
  [/\bhuman task step\b/g, 'task'],
];

/** What stands in quotes is a name or a value of the user's. */
const QUOTED = /("(?:[^"\\]|\\.)*")/;

function replaced(text: string, rules: typeof PHRASES): string {
  return rules.reduce((sofar, [pattern, words]) => sofar.replace(pattern, words), text);
}

/** A message of the engine's, in the words of the screen. The end of a failed command's stderr is left to its log. */
export function inScreenWords(message: string): string {
  const [cause = ''] = message.split('\nrecent stderr (tail):', 1);
  return replaced(cause, PHRASES)
    .split(QUOTED)
    .map((part, index) => (index % 2 === 1 ? part : replaced(part, TERMS)))
    .join('');
}

/** Puts a form's labels in the place of the API's names for its fields, such as `smtp.host`. */
export function withLabels(message: string, labels: Readonly<Record<string, string>>): string {
  return message.replace(/\w+(\.\w+)+|\w+(?=: )/g, (key) => (Object.hasOwn(labels, key) && labels[key]) || key);
}
