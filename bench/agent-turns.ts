import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import type { Figure, Options } from './support/figure.ts';
import { interleaved, ms } from './support/measure.ts';
import { COMMAND, inScratch, type Scratch } from './support/scratch.ts';

const RUNS_PER_ACTION = 5;
const CACHE_MARKER = ',"cache_control":{"type":"ephemeral"}';

interface Plan {
  readonly turns: number;
  /** The turns in which a goal is settled. Every other turn runs a command that prints ten lines. */
  readonly settlesAt: readonly number[];
  readonly llm: object;
}

interface Played {
  /** The mean time from a reply to the end of the next request, the chosen command included. */
  readonly turnMs: number;
  readonly requests: readonly string[];
}

const local = { provider: 'local', model: 'instant' };
const short: Plan = { turns: 50, settlesAt: [17, 34, 50], llm: local };
const aging: Plan = { turns: 500, settlesAt: [170, 340, 500], llm: { ...local, max_context_tokens: 1 } };
const cached: Plan = { ...short, llm: { provider: 'anthropic', model: 'instant' } };

/** What the engine adds to each turn of an agent DAG, and how much of its requests a provider can cache. */
export function agentTurns({ repeats }: Options): Promise<Figure[]> {
  return inScratch(async (scratch) => {
    const shares = [repeatedShare(await play(scratch, short)), repeatedShare(await play(scratch, cached))];
    const times = await interleaved(repeats, {
      short: async (): Promise<number> => (await play(scratch, short)).turnMs,
      aging: async (): Promise<number> => (await play(scratch, aging)).turnMs,
      floor: (): number => scratch.floorStep(),
    });
    const perTurn = (name: string, value: number): Figure => ({
      name,
      value,
      unit: 'ms',
      atMost: Math.max(10, 4 * times.floor),
      detail: `${(value / times.floor).toFixed(1)} × the floor's step of ${ms(times.floor)}`,
    });
    return [
      perTurn('50 turns, per turn', times.short),
      perTurn('500 turns with aging, per turn', times.aging),
      {
        name: 'Request bytes that repeat the last prefix',
        value: Math.min(...shares),
        unit: '%',
        atLeast: 85,
        detail: `OpenAI's protocol ${shares[0]?.toFixed(1)}%, Anthropic's ${shares[1]?.toFixed(1)}%`,
      },
    ];
  });
}

async function play(scratch: Scratch, plan: Plan): Promise<Played> {
  const requests: string[] = [];
  let turn = 0;
  let repliedAt = 0;
  let engineMs = 0;
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    if (turn > 0) engineMs += performance.now() - repliedAt;
    turn += 1;
    if (plan !== aging) requests.push(body.toString().replaceAll(CACHE_MARKER, ''));
    response.setHeader('content-type', 'application/json');
    const text = JSON.stringify(replyAt(turn, plan));
    repliedAt = performance.now();
    response.end(text);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    scratch.workflow('agent', workflowFor(plan, `http://127.0.0.1:${(server.address() as AddressInfo).port}`));
    await promisify(execFile)(process.execPath, [COMMAND, 'start', '--quiet', 'agent'], { env: scratch.env });
  } finally {
    server.close();
  }
  if (turn !== plan.turns) throw new Error(`the run took ${turn} turns, and not ${plan.turns}`);
  return { turnMs: engineMs / (turn - 1), requests };
}

function workflowFor({ turns, settlesAt, llm }: Plan, url: string): object {
  return {
    type: 'agent',
    env: { ANTHROPIC_API_KEY: 'not-a-key' },
    llm: { ...llm, base_url: url, max_tool_iterations: turns },
    tasks: settlesAt.map((_, index) => ({ name: `goal${index}`, description: `Part ${index} has been checked.` })),
    steps: Array.from({ length: turns / RUNS_PER_ACTION }, (_, index) => ({
      id: `check${index}`,
      description: `Check part ${index} of the system.`,
      run: `printf 'item %s of part ${index} is in order\\n' 0 1 2 3 4 5 6 7 8 9`,
    })),
  };
}

function replyAt(turn: number, plan: Plan): object {
  const goal = plan.settlesAt.indexOf(turn);
  const id = `call_${turn}`;
  const name = goal < 0 ? `check${turn % (plan.turns / RUNS_PER_ACTION)}` : 'set_task_status';
  const input = goal < 0 ? {} : { task: `goal${goal}`, status: 'completed', reason: 'Its checks passed.' };
  if (plan === cached) {
    const usage = { input_tokens: 100, output_tokens: 10 };
    return { type: 'message', content: [{ type: 'tool_use', id, name, input }], stop_reason: 'tool_use', usage };
  }
  const call = { id, type: 'function', function: { name, arguments: JSON.stringify(input) } };
  return {
    choices: [{ index: 0, message: { role: 'assistant', tool_calls: [call] }, finish_reason: 'tool_calls' }],
    usage: { prompt_tokens: 100, completion_tokens: 10 },
  };
}

/** In percent of all that was sent, the first request included. The requests are ASCII. */
function repeatedShare({ requests }: Played): number {
  let repeated = 0;
  let total = 0;
  for (const [index, request] of requests.entries()) {
    const previous = requests[index - 1] ?? '';
    let same = 0;
    while (same < previous.length && previous[same] === request[same]) same += 1;
    repeated += same;
    total += request.length;
  }
  return (100 * repeated) / total;
}
