// `npm start`: takes the user through one whole outer loop on a sample repository.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { openInBrowser, serveCockpit } from './cockpit.ts';
import { COMMAND, Reprise } from './reprise.ts';
import { agents, makeScratch, WORKFLOW } from './scratch.ts';

const RUN = ['--run-id', 'demo', WORKFLOW];

const { values } = parseArgs({ options: { agent: { type: 'string', default: 'stand-in' } }, strict: false });
const agentName = String(values.agent);
const agent = Object.hasOwn(agents, agentName) ? agents[agentName] : undefined;
if (!agent) {
  console.error(`There is no agent "${agentName}". Choose from: ${Object.keys(agents).join(', ')}.`);
  process.exit(1);
}
const scratch = makeScratch(agent);
const reprise = new Reprise(scratch.home);

function say(...lines: string[]): void {
  console.log(`\n${lines.join('\n')}\n`);
}

function status(): string {
  return JSON.parse(reprise.ask('status', '--json', ...RUN)).status;
}

/** The round that waits for a decision, if one does. */
function openRound(): number | undefined {
  return JSON.parse(reprise.ask('inbox', '--json'))[0]?.round;
}

function printHowToGoOn(): void {
  const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
  const decide = (verb: string): string => `reprise human-task ${verb} --run-id demo --step review ${WORKFLOW}`;
  say(
    'The run waits for a review, with no process alive, for as long as you like. To go on:\n',
    `  export REPRISE_HOME=${quoted(scratch.home)}`,
    `  reprise() { node ${quoted(COMMAND)} "$@"; }\n`,
    '  reprise server   # review in Cockpit',
    '  reprise review   # or in a terminal; or decide from a script:',
    `  ${decide('push-back')} --input feedback='Refuse an empty title'`,
    `  reprise status ${WORKFLOW}`,
    `  ${decide('complete')}`,
  );
}

/** Returns once the round has been decided, in Cockpit or here. */
async function untilDecided(round: number): Promise<void> {
  while (openRound() === round) {
    const tick = AbortSignal.timeout(500);
    const isEnter = await once(process.stdin.resume(), 'data', { signal: tick }).catch(() => false);
    process.stdin.pause();
    if (isEnter) reprise.show('review');
  }
}

async function guide(): Promise<void> {
  const { link, stop } = await serveCockpit(reprise, `/dag-runs/${WORKFLOW}/demo/actions`);
  process.on('SIGINT', () => {
    if (openRound() !== undefined) printHowToGoOn();
    process.exit();
  });
  say(
    'The run now waits for you. Request a change, to see the loop go round; then complete the task.',
    `Review it in Cockpit: ${link}`,
  );
  openInBrowser(link);
  for (let round = openRound(); round !== undefined; round = openRound()) {
    say(`Round ${round} is open. Decide in Cockpit, or press Enter to review it here. Ctrl-C leaves it waiting.`);
    await untilDecided(round);
    while (['queued', 'running'].includes(status())) await sleep(300);
    reprise.show('status', ...RUN);
  }
  process.exitCode = status() === 'succeeded' ? 0 : 1;
  say(`The run has ended. Its repository is ${scratch.repository}`, 'Press Enter to close Cockpit.');
  await once(process.stdin.resume(), 'data');
  process.stdin.pause();
  stop();
}

say(
  `A sample repository with a failing test: ${scratch.repository}`,
  `A workflow that repeats an agent until the tests pass, and then asks you: ${scratch.workflow}`,
  agentName === 'stand-in'
    ? 'The agent is a scripted stand-in, which needs no key. `npm start -- --agent claude` (or codex) uses a real one.'
    : `The agent is the real ${agentName}, on your own account.`,
);
if (!reprise.show('start', ...RUN)) process.exit(1);
if (process.stdin.isTTY && process.stdout.isTTY) await guide();
else printHowToGoOn();
