import { join } from 'node:path';
import type { LaunchResult } from '../../../process/launch.ts';
import { type DatedAllowance, type LimitPlan, METER_POLL_MS, type UsageSoFar } from '../../../process/metering.ts';
import { allowanceOf } from '../../../run/allowance.ts';
import { spendOf } from '../../../run/spend.ts';
import { maskText } from '../../../values/secrets.ts';
import type { Work } from '../../context/work.ts';
import { launchEntry } from '../../journal/spending-entries.ts';
import { readBalances } from './limits.ts';

const NOTHING_YET = '{"used":{"tokens":{"input":0,"output":0,"cached":0},"usd":0}}';

/**
 * The operation's next launch of a coding agent, under a budget. While it works, this passes its usage from the keeper
 * to the store, where every other agent's engine sees it, and passes back what is left.
 */
export class LiveLaunch {
  readonly files: Pick<LimitPlan, 'usedFile' | 'allowanceFile'>;
  private readonly entry: string;
  private noted?: string;

  constructor(
    private readonly work: Work,
    private readonly agent: string,
  ) {
    this.entry = launchEntry(work.operation.number, work.launches + 1);
    const stem = join(work.state.origin.places.dataDir, `usage.${this.entry}`);
    this.files = { usedFile: `${stem}.used`, allowanceFile: `${stem}.allowed` };
  }

  async follow(launch: Promise<LaunchResult>): Promise<LaunchResult> {
    const { run, operation, driver } = this.work;
    // The row that the other machine left is all that is known of it.
    if (operation.wasElsewhere) return launch;
    const ended = new AbortController();
    const relaying = this.relayUntil(ended.signal);
    const result = await launch.finally(() => ended.abort());
    await relaying;
    if (driver.isOver) return result;
    await driver.withStoreRetry(async () => {
      await this.note();
      await run.engine.store.spending.dropIdle(run.journal.key, this.entry);
    });
    for (const file of Object.values(this.files)) run.engine.files.remove(file);
    return result;
  }

  private async relayUntil(ended: AbortSignal): Promise<void> {
    const { run, driver } = this.work;
    while (!ended.aborted && !driver.isOver) {
      // While the store or the disk fails, the allowance grows stale, and the keeper holds the agent to its share.
      await this.relay().catch(() => {});
      await run.engine.clock.sleep(METER_POLL_MS, ended);
    }
  }

  private async relay(): Promise<void> {
    const { files, clock } = this.work.run.engine;
    const { used } = await this.note();
    const allowance: DatedAllowance = { ...allowanceOf(await readBalances(this.work), used), at: clock.steady() };
    files.replace(this.files.allowanceFile, JSON.stringify(allowance), { flush: false });
  }

  private async note(): Promise<UsageSoFar> {
    const { engine, journal } = this.work.run;
    const text = engine.files.read(this.files.usedFile)?.toString() || NOTHING_YET;
    const soFar: UsageSoFar = JSON.parse(text);
    if (text === this.noted) return soFar;
    const { origin } = journal.state;
    await engine.store.spending.noteRunning({
      run: origin,
      root: origin.root ?? origin,
      project: journal.loaded.definition.projectOf(journal.loaded.file),
      entry: this.entry,
      at: engine.clock.now(),
      agent: maskText(this.agent, journal.secrets),
      model: soFar.model && maskText(soFar.model, journal.secrets),
      // It is not yet a call that failed to report, of which a budget allows only a few.
      spend: { ...spendOf(soFar.used), uncounted: 0, unpriced: 0, cutShort: 0 },
    });
    this.noted = text;
    return soFar;
  }
}
