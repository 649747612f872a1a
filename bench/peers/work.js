// The work that each peer is given: the same step as the floor's, in the same shapes.
import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';

const [store = '', dir = '', shape = '', count = ''] = process.argv.slice(2);
const logs = `${dir}/${process.pid}-${Date.now()}`;
mkdirSync(logs, { recursive: true });

export const job = {
  store,
  isChain: shape === 'chain',
  names: Array.from({ length: Number(count) }, (_, index) => `s${index}`),
};

let done = 0;

/** @type {(name: string) => Promise<number>} */
export const step = async (name) => {
  const log = openSync(`${logs}/${name}.log`, 'a');
  const child = spawn('sh', ['-c', 'true'], { stdio: ['ignore', log, log] });
  closeSync(log);
  const code = await new Promise((resolve) => child.on('exit', resolve));
  if (code === 0) done += 1;
  return code;
};

/** @type {() => never} */
export const finish = () => process.exit(done === job.names.length ? 0 : 1);
