// `npm start`: runs `reprise do` on a sample repository, from the task to the landed commit.
import { execFileSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { shellWord } from '../src/values/shell-word.ts';
import { serveCockpit } from './cockpit.ts';
import { COMMAND, Reprise } from './reprise.ts';
import { makeScratch, STAND_IN } from './scratch.ts';

const TASK = 'Make slugify drop accents, and test it';

const { values } = parseArgs({ options: { agent: { type: 'string', default: STAND_IN } }, strict: false });
const agent = String(values.agent);
const scratch = makeScratch();
const reprise = new Reprise(scratch);

function say(...lines: string[]): void {
  console.log(`\n${lines.join('\n')}\n`);
}

const isTerminal = process.stdin.isTTY && process.stdout.isTTY;
const cockpit = isTerminal ? await serveCockpit(reprise, '/dag-runs/do/demo') : undefined;
const args = ['do', TASK, '--run-id', 'demo', '--agent', agent, ...(agent === STAND_IN ? ['--no-sandbox'] : [])];
say(
  `A sample repository: ${scratch.repository}`,
  ...(agent === STAND_IN
    ? [
        'The agent is a short script, which needs no key, and runs outside a sandbox so that none has to be installed.',
        '`npm start -- --agent claude` (or codex) uses a real one, in a sandbox.',
      ]
    : [`The agent is the real ${agent}, on your own account.`]),
  ...(cockpit
    ? ['', 'At the review, request a change to see the loop go round. You can also decide in Cockpit:', cockpit.link]
    : []),
  '',
  `$ reprise ${args.map(shellWord).join(' ')}`,
);
// Ctrl-C is for the command, which stops the run and says how to go on.
process.on('SIGINT', () => {});
process.exitCode = reprise.show(...args) ? 0 : 1;
cockpit?.stop();

if (reprise.ask('status', 'do:demo').endsWith('Result: Succeeded')) {
  const log = execFileSync('git', ['log', '--max-count=1', '--stat'], { cwd: scratch.repository, encoding: 'utf8' });
  say('$ git log --max-count=1 --stat', log, 'In a repository of your own, all that it takes is: reprise do "a task"');
} else {
  say(
    'The demo has a home of its own. To use `reprise` on it, first type:',
    `  export REPRISE_HOME=${shellWord(scratch.home)}`,
    `  reprise() { node ${shellWord(COMMAND)} "$@"; }`,
  );
}
