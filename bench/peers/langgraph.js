import { randomUUID } from 'node:crypto';
import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { finish, job, step } from './work.js';

const checkpointer = SqliteSaver.fromConnString(job.store);
// better-sqlite3 does not sync each commit of a write-ahead log unless it is told to.
checkpointer.db.exec('pragma journal_mode = wal; pragma synchronous = full');

const graph = new StateGraph(
  Annotation.Root({ failures: Annotation({ reducer: (sum, code) => sum + code, default: Number }) }),
);
for (const name of job.names) graph.addNode(name, async () => ({ failures: await step(name) }));
for (const [index, name] of job.names.entries()) {
  graph.addEdge((job.isChain && job.names[index - 1]) || START, name);
  if (!job.isChain || index === job.names.length - 1) graph.addEdge(name, END);
}
const options = {
  configurable: { thread_id: randomUUID() },
  durability: 'sync',
  recursionLimit: job.names.length + 10,
};
await graph.compile({ checkpointer }).invoke({ failures: 0 }, options);
finish();
