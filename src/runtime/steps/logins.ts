import { AgentUnavailable } from '../../actions/action.ts';
import type { Login, Logins } from '../../actions/logins.ts';
import { isInHandler } from '../../run/handlers.ts';
import { afterMeeting, type LoginLimit, mayLaunch, withNextTurn } from '../../run/login-limit.ts';
import { describeUnavailable, type UnavailableAgent } from '../../run/unavailable-agent.ts';
import { isCodingAgent } from '../../workflow/step.ts';
import type { Work } from '../context/work.ts';

/** No `state.*` action can name this scope. */
const SPACE = { scope: 'logins', namespace: 'usage-limits' };

/** Keeps the logins' limits in the store. The rules are in `run/login-limit.ts`. */
export class WorkLogins implements Logins {
  constructor(private readonly work: Work) {}

  async limitOn({ provider, login }: Login): Promise<UnavailableAgent | undefined> {
    const { work } = this;
    const { number: operation } = work.operation;
    const { node, skippedAgents } = work.state.operations.get(operation) ?? {};
    const skipped = skippedAgents?.find((each) => each.login === login);
    if (skipped) return skipped;
    // A handler cannot wait, so it loses nothing by trying.
    const triesAnyway = node?.pass.outage?.isRetried || isInHandler(work.state, work.node);
    if (triesAnyway || (await work.hasLaunched(work.launches + 1))) return undefined;

    const now = work.driver.now();
    const { before } = await this.change(login, (limit) =>
      limit && mayLaunch(limit, now) ? { ...limit, lastLaunch: now } : undefined,
    );
    if (!before || mayLaunch(before, now)) return undefined;
    const agent = limitedAgent({ provider, login }, before);
    // The limit is over and the step only has to wait its turn, which is no reason to use a fallback.
    if (now >= before.until) throw new AgentUnavailable(describeUnavailable(agent), 1, agent);
    await work.driver.record([{ type: 'outage.skipped', operation, agent }]);
    return agent;
  }

  async noteLimit(agent: UnavailableAgent & Login): Promise<UnavailableAgent> {
    const now = this.work.driver.now();
    const { after } = await this.change(agent.login, (known) => afterMeeting(known, agent.resetsAt, now));
    return after ? limitedAgent(agent, after) : agent;
  }

  async noteSuccess({ login }: Login): Promise<void> {
    const { before } = await this.change(login, () => undefined);
    // An agent that began before the limit was met says nothing of it.
    if (!before || before.metAt >= this.work.operation.startedAt) return;
    await this.work.driver.withStoreRetry(() => this.work.run.engine.store.keyValues.delete(SPACE, login));
  }

  /** For a step that is about to wait: the agent, with the time of the step's turn on its login. */
  async withTurn(agent: UnavailableAgent): Promise<UnavailableAgent> {
    if (agent.login === undefined || !isCodingAgent(this.work.node.step)) return agent;
    const { after } = await this.change(agent.login, (limit) => limit && withNextTurn(limit, this.work.driver.now()));
    return { ...agent, retryAt: after?.lastTurn ?? agent.retryAt };
  }

  /** Stores what `update` returns, if anything, and asks it again if another run has changed the record meanwhile. */
  private change(
    login: string,
    update: (limit?: LoginLimit) => LoginLimit | undefined,
  ): Promise<{ before?: LoginLimit; after?: LoginLimit }> {
    const { keyValues } = this.work.run.engine.store;
    return this.work.driver.withStoreRetry(async () => {
      for (;;) {
        const stored = await keyValues.get(SPACE, login);
        const before = stored && (JSON.parse(stored.value) as LoginLimit);
        const after = update(before);
        if (!after || (await keyValues.put(SPACE, login, JSON.stringify(after), stored?.version ?? 0)))
          return { before, after };
      }
    });
  }
}

function limitedAgent({ provider, login }: Login, { resetsAt, until }: LoginLimit): UnavailableAgent {
  return { provider, login, reason: 'usage-limit', resetsAt, retryAt: until };
}
