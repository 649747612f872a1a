// `npm start`: takes the user through one whole outer loop on a sample repository.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { agents, makeScratch, WORKFLOW } from './scratch.ts';

const COMMAND = join(import.meta.dirname, '../dist/reprise.cjs');
const RUN = ['--run-id', 'demo', WORKFLOW];

const { values } = parseArgs({ options: { agent: { type: 'string', default: 'stand-in' } }, strict: false });
const agent = Object.hasOwn(agents, String(values.agent)) ? agents[String(values.agent)] : undefined;
if (!agent) {
  console.error(`There is no agent "${values.agent}". Choose from: ${Object.keys(agents).join(', ')}.`);
  process.exit(1);
}
const scratch = makeScratch(agent);
// None of the user's own settings apply, so the demo cannot touch their runs.
const ownSettings = Object.entries(process.env).filter(([name]) => !/^(DAGU|REPRISE)_/.test(name));
const env = { ...Object.fromEntries(ownSettings), REPRISE_HOME: scratch.home };

function reprise(...args: string[]): number {
  return spawnSync(process.execPath, [COMMAND, ...args], { env, stdio: 'inherit' }).status ?? 1;
}

function status(): string {
  return JSON.parse(
    spawnSync(process.execPath, [COMMAND, 'status', '--json', ...RUN], { env, encoding: 'utf8' }).stdout,
  ).status;
}

function say(text: string): void {
  console.log(`\n${text}\n`);
}

function printHowToGoOn(): void {
  const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
  const decide = (verb: string): string => `reprise human-task ${verb} --run-id demo --step review ${WORKFLOW}`;
  say(`The run waits for a review, with no process alive, for as long as you like. To go on:

  export REPRISE_HOME=${quoted(scratch.home)}
  reprise() { node ${quoted(COMMAND)} "$@"; }

  reprise review    # read the change and decide, in a terminal; or decide from a script:
  ${decide('push-back')} --input feedback='Refuse an empty title'
  reprise status ${WORKFLOW}
  ${decide('complete')}`);
}

async function reviewInTerminal(): Promise<number> {
  say('The run now waits for you. Request a change first, to see the loop go round; then complete the task.');
  for (;;) {
    const before = spawnSync(process.execPath, [COMMAND, 'inbox', '--json'], { env, encoding: 'utf8' }).stdout;
    reprise('review');
    if (spawnSync(process.execPath, [COMMAND, 'inbox', '--json'], { env, encoding: 'utf8' }).stdout === before) {
      printHowToGoOn();
      return 0;
    }
    while (['queued', 'running'].includes(status())) await sleep(250);
    reprise('status', ...RUN);
    if (status() !== 'waiting') return status() === 'succeeded' ? 0 : 1;
    say('The agent has run again, with your feedback in its prompt. Here is the next round.');
  }
}

say(`This is a sample repository with a failing test: ${scratch.repository}
The workflow has an agent repeat until the tests pass, and then asks you: ${scratch.workflow}
${values.agent === 'stand-in' ? 'The agent is a scripted stand-in, which needs no key. `npm start -- --agent claude` (or codex) uses a real one.' : `The agent is the real ${values.agent}, on your own account.`}`);

if (reprise('start', ...RUN) !== 0) process.exit(1);
if (process.stdin.isTTY && process.stdout.isTTY) process.exitCode = await reviewInTerminal();
else printHowToGoOn();
