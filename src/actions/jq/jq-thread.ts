import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { JqCall, JqResult } from '../../values/jq.ts';

/** A string, because the product is one bundle and has no second file to start a thread from. */
const THREAD_SOURCE = `
  const { parentPort, workerData: { library, call } } = require('node:worker_threads');
  require(library).raw(call.stdin, call.program, call.flags).then(
    (ending) => parentPort.postMessage(ending),
    (error) => parentPort.postMessage({ crash: String(error) }),
  );
`;

/** A jq program may never end, and only a thread of its own can be stopped. */
export async function callJqInThread(call: JqCall, signal: AbortSignal): Promise<JqResult> {
  const workerData = { library: require.resolve('jq-wasm'), call };
  // `stderr` keeps the library's crash notices out of the engine's own output.
  const thread = new Worker(THREAD_SOURCE, { eval: true, workerData, env: {}, execArgv: [], stderr: true });
  try {
    const [ending] = await once(thread, 'message', { signal });
    return ending;
  } finally {
    await thread.terminate();
  }
}
