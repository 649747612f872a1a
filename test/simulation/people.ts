import { isFinished } from '../../src/run/status.ts';
import { decide } from '../../src/services/runs/decide.ts';
import { retryRun } from '../../src/services/runs/retry.ts';
import { startRun } from '../../src/services/runs/start.ts';
import { stopRun } from '../../src/services/runs/stop.ts';

const RANDOM_MOVES = 12;
const PATIENCE_MS = 600_000;

/** Users, who start the run, decide at random, stop it, retry it, and bring back what has died. */
export class People {
  /** The ids of the actors of every request, and of those that were told that it was stored. */
  asked = new Set();
  acknowledged = [];

  constructor(world, loaded, stopChance = 0.02) {
    Object.assign(this, { world, loaded, stopChance, store: world.connect().store });
    this.usesScheduler = world.random.chance(0.5);
    // Retries a run whose process has died, although a scheduler or a worker would see to it.
    this.isImpatient = world.random.chance(0.5);
  }

  /** Returns once the run has finished and every process has had its say. */
  async play() {
    const { world, store } = this;
    for (let move = 0; ; move++) {
      const isBusy = world.processes.some((each) => !each.isDead && !each.worker && each !== this.scheduler);
      const row = await store.findRun('flow', 'r');
      const isWilful = move < RANDOM_MOVES * (world.repository ? 3 : 1);
      if (!row) {
        if (!isBusy) this.start();
      } else if (isFinished(row.status) && !isBusy) {
        if (!isWilful || row.status === 'succeeded' || world.random.chance(0.6)) return this.awaitChildren();
        const failed = await store.listRuns({ parentKey: row.key, statuses: ['failed'] });
        this.retry(world.random.maybe(0.3, world.random.pick(failed)) ?? row);
      } else {
        await this.act(row, isWilful, isBusy);
      }
      await world.loop.sleep(isWilful ? world.random.pick([10, 50, 200, 700]) : 700);
    }
  }

  /** A stopped parent does not wait for a child whose worker is down. That child cleans up once a worker is back. */
  async awaitChildren() {
    const { loop, runs, hasWorkers } = this.world;
    const giveUpAt = loop.elapsed + PATIENCE_MS;
    while (hasWorkers && loop.elapsed < giveUpAt && [...runs.values()].some(({ status }) => !isFinished(status)))
      await loop.sleep(700);
  }

  async act(row, isWilful, isBusy) {
    const { world } = this;
    const needsScheduler =
      this.usesScheduler || ((row.status === 'queued' || row.resumesAt) && !isBusy && !row.placement?.selector);
    if (needsScheduler && (this.scheduler?.isDead ?? true)) this.scheduler = world.startScheduler();
    const needsPerson = !this.usesScheduler && !row.placement?.selector;
    if (row.isOrphaned && (needsPerson || (this.isImpatient && world.random.chance(0.3)))) this.retry(row);
    if ((row.resumeReason || row.lostLogin) && world.limitRandom.chance(row.lostLogin ? 0.5 : 0.05)) this.retry(row);
    if (isWilful && world.random.chance(this.stopChance))
      world.spawn('stop', async (engine) => {
        const actor = this.actor();
        const { wasLive, rested } = await stopRun(engine, row, actor);
        if (wasLive) this.acknowledged.push(actor.id);
        await rested;
      });
    const open = (await this.store.listAwaitingDecision()).flatMap((run) => run.openTasks.map((task) => [run, task]));
    // The store leaves the order of tasks that opened together to chance.
    const keys = [...world.runs.keys()];
    open.sort(([a], [b]) => keys.indexOf(a.key) - keys.indexOf(b.key));
    const choice = world.random.pick(open);
    if (!choice) return;
    const { repository } = world;
    if (repository?.random.chance(0.4)) repository.moveBranch();
    if (isWilful && repository?.random.chance(0.25)) repository.meddle();
    this.decide(...choice, isWilful);
    if (isWilful && world.random.chance(0.2)) this.decide(...choice, isWilful);
  }

  actor() {
    const id = `person:${this.asked.size}`;
    this.asked.add(id);
    return { name: id, id };
  }

  start() {
    this.world.spawn('start', async (engine) => {
      await (await startRun(engine, { loaded: this.loaded, id: 'r', trigger: 'manual' })).rested;
    });
  }

  retry(row) {
    this.world.spawn('retry', async (engine) => (await retryRun(engine, row, {})).rested);
  }

  decide(run, { kind, step, round, canPushBack }, isWilful) {
    const { random } = this.world;
    const wish = isWilful ? random.fraction() : 1;
    const verb = wish < 0.05 && kind === 'approval' ? 'reject' : wish < 0.45 && canPushBack ? 'push-back' : 'complete';
    const actor = this.actor();
    const address = { name: 'flow', id: 'r', childId: run.parentKey && run.id };
    const request = { run: address, on: kind, step, verb, actor, answer: { json: {} }, expected: { round } };
    const { repository } = this.world;
    if (verb === 'push-back' && step === 'review' && repository?.random.chance(0.5))
      Object.assign(request, { fromRound: 1 + repository.random.below(round) });
    if (step === 'ask_user') request.answer.json.answer = 'Yes.';
    this.world.spawn(verb, async (engine) => {
      if (!(await decide(engine, request)).isRepeat) this.acknowledged.push(actor.id);
    });
  }
}
