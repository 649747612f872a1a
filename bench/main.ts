// Usage: npm run bench [-- [--repeats N] name...]
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { type Benchmark, formatFigure, meetsBar } from './support/figure.ts';

const benchmarks: Record<string, () => Promise<Benchmark>> = {
  'agent-output': async (): Promise<Benchmark> => (await import('./agent-output.ts')).agentOutput,
  cockpit: async (): Promise<Benchmark> => (await import('./cockpit.ts')).cockpit,
  diff: async (): Promise<Benchmark> => (await import('./diff.ts')).diff,
  dispatch: async (): Promise<Benchmark> => (await import('./dispatch.ts')).dispatch,
  idle: async (): Promise<Benchmark> => (await import('./idle.ts')).idle,
  log: async (): Promise<Benchmark> => (await import('./log.ts')).log,
  'log-view': async (): Promise<Benchmark> => (await import('./log-view.ts')).logView,
  memory: async (): Promise<Benchmark> => (await import('./memory.ts')).memory,
  peers: async (): Promise<Benchmark> => (await import('./peers.ts')).peers,
  sandbox: async (): Promise<Benchmark> => (await import('./sandbox.ts')).sandbox,
  scale: async (): Promise<Benchmark> => (await import('./scale.ts')).scale,
  retention: async (): Promise<Benchmark> => (await import('./retention.ts')).retention,
  search: async (): Promise<Benchmark> => (await import('./search.ts')).search,
  status: async (): Promise<Benchmark> => (await import('./status.ts')).status,
  steps: async (): Promise<Benchmark> => (await import('./steps.ts')).steps,
  tests: async (): Promise<Benchmark> => (await import('./tests.ts')).tests,
  tracing: async (): Promise<Benchmark> => (await import('./tracing.ts')).tracing,
  workers: async (): Promise<Benchmark> => (await import('./workers.ts')).workers,
  workspace: async (): Promise<Benchmark> => (await import('./workspace.ts')).workspace,
  'agent-turns': async (): Promise<Benchmark> => (await import('./agent-turns.ts')).agentTurns,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { repeats: { type: 'string', default: '7' } },
});
const unknown = positionals.find((name) => !Object.hasOwn(benchmarks, name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(benchmarks).join(', ')}.`);
  process.exit(1);
}

console.log(`Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const [name, load] of Object.entries(benchmarks)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  console.log(`\n${name}`);
  for (const figure of await (await load())({ repeats: Number(values.repeats) })) {
    console.log(formatFigure(figure));
    if (!meetsBar(figure)) process.exitCode = 1;
  }
}
