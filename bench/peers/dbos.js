import { DBOS } from '@dbos-inc/dbos-sdk';
import { finish, job, step } from './work.js';

/** @type {(name: string) => Promise<number>} */
const durableStep = (name) => DBOS.runStep(() => step(name), { name });

const workflow = DBOS.registerWorkflow(
  async () => {
    if (!job.isChain) await Promise.all(job.names.map(durableStep));
    else for (const name of job.names) await durableStep(name);
  },
  { name: 'steps' },
);
DBOS.setConfig({ name: 'bench', systemDatabaseUrl: job.store, logLevel: 'error' });
await DBOS.launch();
await workflow();
finish();
