import { describe, expect } from 'vitest';
import { eventually, isRunning, test } from '../support/sandbox.ts';
import { installSay, statusesOf } from '../support/scenarios.ts';

const feedbackForm = '{type: object, required: [why], properties: {why: {type: string}}}';
const task = (id, more = '', rewind = undefined) =>
  `{id: ${id}, action: human.task, ${more && `${more}, `}with: {prompt: Well?${rewind ? `, push_back: {rewind_to: ${rewind}, form: ${feedbackForm}}` : ''}}}`;
/** An agent that saves each prompt in a file of its own. */
const scribe = 'harnesses: {scribe: {binary: scribe}}\nharness: {provider: scribe}\nworking_dir: <root>';
const agent = (id, more = '') => `{id: ${id}, action: harness.run, ${more && `${more}, `}with: {prompt: ${id}}}`;

async function waiting(box, yaml) {
  installSay(box);
  box.program(
    'scribe',
    'n=1; while test -e "<root>/$DAG_RUN_STEP_NAME.$n"; do n=$((n + 1)); done; printf %s "$1" > "<root>/$DAG_RUN_STEP_NAME.$n"',
  );
  const result = await box.start(yaml);
  expect([result.code, (await box.status())?.status], result.stderr).toEqual([0, 'waiting']);
  return result;
}

async function pushBack(box, step, why, until = 'waiting') {
  await box.succeeds(box.decision('push-back', step, '--input', `why=${why}`));
  await box.reaches(until);
}

describe('completing', () => {
  const form = `steps:
  - id: ask
    action: human.task
    with:
      prompt: How many?
      form: {type: object, required: [n], properties: {n: {type: integer, maximum: 9}, ok: {type: boolean, default: true}, remark: {type: string}}}
  - {depends: ask, run: 'say \${steps.ask.outputs.n} \${steps.ask.outputs.ok} "[\${steps.ask.outputs.remark}]"'}`;

  test('a waiting run holds no process; its answers become outputs, and one left out is empty', async ({ box }) => {
    await waiting(box, form);
    await box.settles();
    const result = await box.succeeds(box.decision('complete', 'ask', '--input', 'n=3'));
    expect(result).toMatchObject({ stdout: 'Completed human task ask; DAG-run queued for resume.\n', stderr: '' });
    await box.reaches('succeeded');
    expect(box.lines('said')).toEqual(['3 true []']);
  });

  test('a refused decision changes nothing', async ({ box }) => {
    await waiting(box, form);
    const before = await box.status();
    for (const [args, fragment] of [
      [['complete', 'ask', '--input', 'n=10'], 'invalid input for human task step "ask"'],
      [['complete', 'ask', '--inputs-json', '{"n":1,"x":2}'], 'additional properties'],
      [['complete', 'ask', '--input', 'n=1', '--expected-iteration', '1'], 'is at push-back iteration 0, not 1'],
      [['complete', 'nope'], 'human task step ID "nope" was not found'],
      [['push-back', 'ask'], 'does not declare with.push_back'],
    ]) {
      expect(await box.fails(box.decision(...args))).toMatchObject({
        stdout: '',
        stderr: expect.stringContaining(fragment),
      });
    }
    expect(await box.status()).toEqual(before);
  });

  test('the same completion again succeeds, and another does not', async ({ box }) => {
    await waiting(box, form);
    await box.succeeds(box.decision('complete', 'ask', '--input', 'n=3'));
    await box.reaches('succeeded');
    const again = await box.succeeds(box.decision('complete', 'ask', '--inputs-json', '{"ok":true, "n":3.0}'));
    expect(again.stdout).toBe('Human task ask was already completed.\n');
    expect((await box.fails(box.decision('complete', 'ask', '--input', 'n=4'))).stderr).toContain(
      'was already completed with different input',
    );
  });

  test('of rival completions, exactly those equal to the first succeed, and dependents run once', async ({ box }) => {
    await waiting(box, form);
    const values = [1, 2, 1, 2, 1, 2];
    const results = await Promise.all(values.map((n) => box.run(box.decision('complete', 'ask', '--input', `n=${n}`))));
    await box.reaches('succeeded');
    const winner = Number.parseInt(box.read('said'), 10);
    expect(results.map(({ code }) => code === 0)).toEqual(values.map((n) => n === winner));
    expect(box.lines('said')).toHaveLength(1);
  });

  test('with several tasks open, a branch advances by itself, a join waits, and a failed branch is not rerun', async ({
    box,
  }) => {
    await waiting(
      box,
      `steps:
  - ${task('one')}
  - ${task('two')}
  - ${task('three')}
  - {id: broken, run: say broken; false}
  - {depends: one, run: say after one}
  - {depends: [two, three], run: say joined}`,
    );
    expect((await box.succeeds(box.decision('complete', 'two'))).stdout).toBe(
      'Completed human task two; DAG-run remains waiting.\n',
    );
    await box.succeeds(box.decision('complete', 'one'));
    await box.reaches('waiting');
    await box.succeeds(box.decision('complete', 'three'));
    await box.reaches('failed');
    expect(box.lines('said')).toEqual(['broken', 'after one', 'joined']);
  });

  test('a decision is accepted while another branch runs', async ({ box }) => {
    installSay(box);
    const run = box.start(
      `steps:\n  - ${task('ask')}\n  - {depends: ask, run: say go}\n  - run: until test -s <root>/said; do sleep 0.02; done`,
    );
    await eventually('the task', async () => (await box.run(box.decision('complete', 'ask'))).code === 0);
    expect((await run).code).toBe(0);
    expect((await box.status()).status).toBe('succeeded');
  });

  test('a resume waits for a slot in its queue', async ({ box }) => {
    await waiting(
      box,
      `params: {hold: "no"}
type: chain
steps:
  - run: test $hold = no || { say holding; until test -e <root>/go; do sleep 0.02; done; say released; }
  - ${task('ask')}
  - run: say resumed`,
    );
    box.spawn(['start', 'flow', '--', 'hold=yes']);
    await eventually('the other run', () => box.read('said'));
    await box.succeeds(box.decision('complete', 'ask'));
    await eventually('the process that will resume it', () =>
      box.processes().some(({ command }) => command.includes('carry-on')),
    );
    expect((await box.status()).status).toBe('queued');
    box.write('go', '');
    await box.reaches('succeeded');
    expect(box.lines('said')).toEqual(['holding', 'released', 'resumed']);
  });
});

describe('pushing back', () => {
  test('the agent sees every note of the task, and a step after it sees none', async ({ box }) => {
    await waiting(
      box,
      `${scribe}\ntype: chain\nsteps: [${agent('draft')}, ${task('look', '', 'draft')}, ${agent('build')}]`,
    );
    await pushBack(box, 'look', 'one');
    await pushBack(box, 'look', 'two ${HOME}');
    await box.succeeds(box.decision('complete', 'look'));
    await box.reaches('succeeded');
    expect(box.read('draft.1')).toBe('draft');
    expect(box.read('draft.2')).toMatch(
      /^draft\n\n## Push-back Context\n\nPush-back iteration: 1\nPrevious stdout log: \/.*\.out\n\nReviewer feedback:\n- why: one$/,
    );
    expect(box.read('draft.3')).toMatch(
      /iteration: 2\n.*\n\nReviewer feedback:\n- why: two \$\{HOME\}\n[\s\S]*why: one/,
    );
    expect(box.read('build.1')).toBe('build');
  });

  test('feedback reaches agents in children, loops and side branches that had run, and its variables every reset step', async ({
    box,
  }) => {
    await waiting(
      box,
      `${scribe}
steps:
  - {id: keep, run: say keep}
  - {id: top, depends: keep, action: dag.run, with: {dag: inner}}
  - {id: each, depends: top, foreach: {items: [1], steps: [${agent('body')}]}}
  - ${agent('side', 'depends: top')}
  - ${task('look', 'depends: each', 'top')}
  - {depends: look, run: 'say "$why" $DAG_PUSHBACK_ITERATION "[$DAG_PUSHBACK_PREVIOUS_STDOUT_FILE]" \${DAG_PUSHBACK.history[0].inputs.why}'}
---
name: inner
${scribe}
steps: [${agent('nested')}]`,
    );
    await pushBack(box, 'look', 'again');
    for (const name of ['nested', 'body', 'side']) expect(box.read(`${name}.2`), name).toContain('- why: again');
    await box.succeeds(box.decision('complete', 'look'));
    await box.reaches('succeeded');
    expect(box.lines('said')).toEqual(['keep', 'again 1 [] again']);
  });

  test('iterations belong to steps, and a late or oversized push-back is refused', async ({ box }) => {
    await waiting(
      box,
      `type: chain\nsteps: [{id: a, run: say a}, ${task('t1', '', 'a')}, {id: b, run: say b}, ${task('t2', '', 'b')}]`,
    );
    await pushBack(box, 't1', 'x');
    await pushBack(box, 't1', 'y');
    await box.succeeds(box.decision('complete', 't1', '--expected-iteration', '2'));
    await box.reaches('waiting');
    const send = (why, iteration) =>
      box.decision('push-back', 't2', '--input', `why=${why}`, '--expected-iteration', iteration);
    expect((await box.fails(send('z', '0'))).stderr).toContain('is at push-back iteration 2, not 0');
    expect((await box.fails(send('z'.repeat(16_375), '2'))).stderr).toContain(
      'push-back inputs exceed the maximum size of 16384 bytes',
    );
    expect((await box.succeeds(send('z'.repeat(16_374), '2'))).stdout).toBe(
      'Pushed back human task t2 to b; DAG-run queued for resume.\n',
    );
    await box.reaches('waiting');
    expect((await box.fails(box.decision('push-back', 't1', '--input', 'why=late'))).stderr).toContain(
      'was already completed',
    );
    expect(box.lines('said')).toEqual(['a', 'a', 'a', 'b', 'b']);
  });

  test('a repeated push-back is one push-back until the task opens again', async ({ box }) => {
    await waiting(
      box,
      `type: chain
steps: [{id: a, run: "say a; test -z \\"$why\\" || until test -e <root>/go; do sleep 0.02; done"}, ${task('look', '', 'a')}]`,
    );
    const send = (why, ...flags) => box.decision('push-back', 'look', '--input', `why=${why}`, ...flags);
    const results = await Promise.all([box.succeeds(send('x')), box.succeeds(send('x')), box.succeeds(send('x'))]);
    expect(results.filter(({ stdout }) => stdout === 'Human task look was already pushed back to a.\n')).toHaveLength(
      2,
    );
    expect((await box.fails(send('y'))).stderr).toContain('was already pushed back with different feedback');
    expect((await box.fails(send('x', '--expected-iteration', '1'))).stderr).toContain(
      'at iteration 0 and has not opened again',
    );
    expect((await box.fails(box.decision('complete', 'look'))).stderr).toContain(
      'is not waiting (status: not_started)',
    );
    box.write('go', '');
    await box.reaches('waiting');
    expect(box.lines('said')).toEqual(['a', 'a']);
  });

  test('a reset step that still runs is stopped first, and its result ignored', async ({ box }) => {
    installSay(box);
    const run = box.start(`steps:
  - {id: a, run: 'say a; test -z "$why" || ! kill -0 $(cat <root>/pid)'}
  - {id: side, depends: a, run: 'test -n "$why" || { echo $$ > <root>/pid; exec sleep 300; }'}
  - ${task('look', 'depends: a', 'a')}`);
    await eventually('the side branch', () => box.read('pid'));
    await eventually(
      'the task',
      async () => (await box.run(box.decision('push-back', 'look', '--input', 'why=x'))).code === 0,
    );
    expect((await run).code).toBe(0);
    expect(statusesOf(await box.status())).toEqual({ a: 'succeeded', side: 'succeeded', look: 'waiting' });
    expect(isRunning(box.lines('pid')[0])).toBe(false);
  });
});

describe('who decides', () => {
  const complete = 'dagu human-task complete --run-id r --step gate flow';
  const whenOpen = 'until dagu inbox | grep -q gate; do sleep 0.05; done';

  for (const [who, step] of [
    ['another step of the run', `{run: "${whenOpen}; ! ${complete} 2> <root>/refusal"}`],
    [
      'a step that hides its environment',
      `{run: "${whenOpen}; ! env -u _REPRISE_STEP ${complete} 2> <root>/refusal; true"}`,
    ],
  ].slice(0, process.platform === 'linux' ? 2 : 1)) {
    test(`not ${who}: that is refused and recorded`, async ({ box }) => {
      await waiting(box, `steps: [${task('gate')}, ${step}]`);
      expect(box.read('refusal')).toContain('a step of the same run');
      expect((await box.succeeds(['status', 'flow'])).stdout).toContain('refused');
    });
  }

  test('not a coding agent, even of another run; but a plain step of another run may', async ({ box }) => {
    await waiting(box, `steps: [${task('gate')}]`);
    box.workflow(
      `harnesses: {fake: {binary: sh, prefix_args: [-c]}}\nsteps: [{action: harness.run, with: {provider: fake, prompt: ${complete}}}]`,
      'eager',
    );
    expect((await box.fails(['start', 'eager'])).stderr).toContain('a coding agent');
    box.workflow(`steps: [{run: ${complete}}]`, 'bot');
    await box.succeeds(['start', 'bot']);
    await box.reaches('succeeded');
  });

  test('the wait handler may', async ({ box }) => {
    await box.start(`handler_on: {wait: {run: ${complete}}}\nsteps: [${task('gate')}]`);
    expect((await box.status()).status).toBe('succeeded');
  });
});

describe('a waiting run', () => {
  test('is aborted by a stop, which runs its handlers and refuses late answers', async ({ box }) => {
    await waiting(
      box,
      `handler_on: {init: {run: say init}, wait: {run: say $DAG_WAITING_STEPS}, abort: {run: say abort}, exit: {run: say exit}}
steps: [${task('one')}, ${task('two')}]`,
    );
    await box.succeeds(['stop', '--run-id', 'r', 'flow']);
    await box.reaches('aborted');
    expect(box.lines('said').map((line) => line.split(',').sort().join())).toEqual([
      'init',
      'one,two',
      'abort',
      'exit',
    ]);
    expect((await box.fails(box.decision('complete', 'one'))).stderr).toContain('is not waiting (status: aborted)');
    expect(JSON.parse((await box.succeeds(['inbox', '--json'])).stdout)).toEqual([]);
  });

  test('is not passed by when its task cannot open, whatever continue_on says', async ({ box }) => {
    installSay(box);
    await box.start(`env: {FILE: ../x}
defaults: {continue_on: failed}
steps: [{id: ask, action: human.task, with: {prompt: Well?, artifacts: ["\${FILE}"]}}, {depends: ask, run: say shipped}]`);
    expect([(await box.status()).status, box.lines('said')]).toEqual(['failed', []]);
  });
});

describe('approval gates', () => {
  const gate = (verb, step, ...flags) => ['approval', verb, '--run-id', 'r', '--step', step, ...flags, 'flow'];
  const gated = `handler_on: {failure: {run: say failure $DAG_RUN_STATUS}}
steps:
  - {id: plan, run: 'say plan $NOTE $OTHER', approval: {prompt: Fine?, input: [NOTE], required: [NOTE]}}
  - {id: go, depends: plan, run: say go $NOTE}`;

  test('a push-back reruns the step with its inputs, and an approval passes them on without rerunning it', async ({
    box,
  }) => {
    await waiting(box, gated);
    expect((await box.fails(gate('approve', 'plan', '--input', 'NOTE= '))).stderr).toContain('missing required inputs');
    await box.fails(gate('approve', 'plan', '--input', 'NOTE=x', '--input', 'LD_PRELOAD=x'));
    await box.succeeds(gate('push-back', 'plan', '--input', 'NOTE=redo', '--input', 'OTHER=dropped'));
    await box.reaches('waiting');
    await box.succeeds(gate('approve', 'plan', '--input', 'NOTE=fine'));
    await box.reaches('succeeded');
    expect(box.lines('said')).toEqual(['plan', 'plan redo', 'go fine']);
  });

  test('a rejection ends the run', async ({ box }) => {
    await waiting(box, gated);
    await box.succeeds(gate('reject', 'plan', '--reason', 'no'));
    expect(statusesOf(await box.reaches('rejected'))).toMatchObject({ plan: 'rejected', go: 'aborted' });
    expect(box.lines('said')).toEqual(['plan', 'failure rejected']);
  });

  const inChild = `type: chain
steps: [{foreach: {items: [1], steps: [{action: dag.run, with: {dag: child}}]}}, {run: say after}]
---
name: child
handler_on: {abort: {run: say child aborted}}
steps: [{id: plan, run: say plan, approval: {}}]`;

  test('a gate in a child makes the root wait, and its approval carries both on', async ({ box }) => {
    await waiting(box, inChild);
    const [entry] = JSON.parse((await box.succeeds(['inbox', '--json'])).stdout);
    await box.succeeds(gate('approve', 'plan', '--sub-run-id', entry.child.id));
    await box.reaches('succeeded');
    expect(box.lines('said')).toEqual(['plan', 'after']);
  });

  test('stopping the root stops a child that waits', async ({ box }) => {
    await waiting(box, inChild);
    await box.succeeds(['stop', '--run-id', 'r', 'flow']);
    await box.reaches('aborted');
    expect(box.lines('said')).toEqual(['plan', 'child aborted']);
    expect(JSON.parse((await box.succeeds(['inbox', '--json'])).stdout)).toEqual([]);
  });
});
