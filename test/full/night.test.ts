import { beforeAll, expect } from 'vitest';
import { runs, startScheduler } from '../scheduler/scheduler.ts';
import { callTool, hang, respondWith, say } from '../support/model-script.ts';
import { eventually, test } from '../support/sandbox.ts';
import { shiftedClock } from '../support/shifted-clock.ts';
import { clisDir, installClis, installedAgents } from './agent-clis-setup.ts';

beforeAll(installClis, 600_000);

const HOUR = 3_600_000;
const DAY_BUDGET_USD = 5;
const RUN_BUDGET_USD = 0.55;
/** Each of Codex's replies has a little over 1,000 input tokens. */
const REPLY_USD = 0.11;
const SLOTS = 3;

const LIMITED = { c1: 'claude', c2: 'claude', c3: 'claude', c4: 'claude', x1: 'codex', x2: 'codex', x3: 'codex' };

const workflow = (provider, extra = '') => `type: chain
queue: agents
workspace: {repo: <root>/repo}
sandbox: {read: ["${clisDir}", <root>/signals]}
budget: {usd: ${RUN_BUDGET_USD}}
timeout_sec: 3600
params: [{name: task, required: true}]
steps:
  - id: write
    action: harness.run
    with:
      provider: ${provider}
      prompt: Your task is task-\${params.task}.
    checks: [test -f done.txt]
    ${extra}
  - {id: review, action: human.task, with: {prompt: Land it?}}`;

/** A model for which each task is one edit and an answer, unless the night has something else in store for it. */
function nightModel(box, resetsAt) {
  const night = { isLimited: true, refusals: [], edited: new Set() };
  const limits = {
    anthropic: respondWith(
      429,
      { type: 'error', error: { type: 'rate_limit_error', message: 'Limit reached.' } },
      {
        'anthropic-ratelimit-unified-status': 'rejected',
        'anthropic-ratelimit-unified-reset': String(resetsAt),
        'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      },
    ),
    responses: respondWith(429, { error: { type: 'usage_limit_reached', resets_at: resetsAt } }),
  };
  const answer = ({ text, protocol }) => {
    const task = /Your task is task-(\w+)/.exec(text)[1];
    const shell = (cmd) =>
      protocol === 'anthropic' ? callTool('Bash', { command: cmd }) : callTool('exec_command', { cmd });
    if (task === 'hang') return hang;
    if (task === 'runaway') return shell('sleep 0.5');
    if (!night.edited.has(task)) {
      night.edited.add(task);
      const outlastEngine = `until [ -e ${box.path('signals/killed')} ]; do sleep 0.1; done; `;
      return shell(`${task === 'crash' ? outlastEngine : ''}touch done.txt`);
    }
    if (!night.isLimited || !(task in LIMITED)) return say('It is done.');
    night.refusals.push(task);
    return limits[protocol];
  };
  return Object.assign(night, { answer });
}

test('ten runs meet a usage limit, a hang, a runaway and a killed engine, and each has its due by morning', async ({
  box,
}) => {
  const clock = shiftedClock(box);
  const resetsAt = Math.floor((clock.now() + 5 * HOUR) / 1000);
  const night = nightModel(box, resetsAt);
  const { reported, requests } = await installedAgents(box, night.answer);
  // With a token in place of a key, Claude Code takes itself to be on a subscription.
  box.write('home/base.yaml', box.read('home/base.yaml').replace('ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'));
  box.sh('mkdir signals');
  box.repository({ 'README.md': 'shop\n' });
  box.write(
    'home/config.yaml',
    `budget: {usd_per_day: ${DAY_BUDGET_USD}}
prices: {scripted: {input: 100, output: 0}}
queues: {config: [{name: agents, max_concurrency: ${SLOTS}}]}`,
  );
  box.workflow(workflow('claude'), 'claude');
  box.workflow(workflow('codex'), 'codex');
  // Another model is another login, so its second attempt does not wait for the others' limit.
  box.workflow(
    `harness: {provider: claude, model: sonnet}\n${workflow('claude', 'idle_timeout_sec: 15')}`,
    'impatient',
  );
  for (const [task, name] of Object.entries({ hang: 'impatient', crash: 'codex', runaway: 'codex', ...LIMITED }))
    await box.succeeds(['enqueue', '--run-id', task, name, '--', `task=${task}`]);
  const until = (what, test) => eventually(what, async () => test(await runs(box)), 240);

  const evening = await startScheduler(box);
  await eventually('an agent at work', () => night.edited.has('crash'), 120);
  evening.child.kill('SIGKILL');
  await evening.ended;
  box.write('signals/killed', '');
  await startScheduler(box);

  await until('the runs to rest', (rows) =>
    rows.every(({ status, resumesAt }) => status !== 'running' && (status !== 'queued' || resumesAt)),
  );
  const asleep = (await runs(box)).filter(({ status }) => status === 'queued');
  expect(asleep.map(({ id }) => id).sort()).toEqual(Object.keys(LIMITED));
  for (const { resumesAt } of asleep) expect(resumesAt / 1000 - resetsAt).toSatisfy((late) => late >= 0 && late <= 90);
  // Those that were not yet at work when the limit was met have not been launched.
  expect(night.refusals.filter((task) => LIMITED[task] === 'claude').length).toBeLessThanOrEqual(SLOTS);

  night.isLimited = false;
  clock.advance(6 * HOUR);
  await until('the morning', (rows) => rows.every(({ status }) => status === 'waiting' || status === 'failed'));

  const morning = Object.fromEntries((await runs(box)).map((row) => [row.id, row]));
  for (const task of ['crash', ...Object.keys(LIMITED)]) {
    expect(morning[task], task).toMatchObject({ status: 'waiting', openTasks: [{ step: 'review' }] });
    expect(box.sh(`git -C repo diff --name-only main reprise/${morning[task].name}/${task}`)).toBe('done.txt');
  }
  expect(morning.hang.error).toContain('it printed nothing for 15s');
  expect(morning.runaway.error).toContain('budget reached at step "write"');
  const requestsOf = (task) => requests.filter(({ text }) => text.includes(`task-${task}.`));
  expect(requestsOf('hang').at(-1).text).toContain('Your last attempt hung');
  expect(requestsOf('crash')).toHaveLength(2);
  for (const task of night.refusals)
    expect(requestsOf(task).at(-1).text).toMatch(/touch done\.txt.*Your work was interrupted/s);

  const { usage: total } = JSON.parse((await box.succeeds(['spending', '--json'])).stdout);
  expect(total).toMatchObject({ inputTokens: reported.inputTokens });
  expect(total.usd).toBeLessThan(DAY_BUDGET_USD);
  expect(morning.runaway.spend.usd).toBeLessThan(RUN_BUDGET_USD + REPLY_USD);
}, 600_000);
