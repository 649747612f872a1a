import { doOptions } from '../../api/schemas/do.ts';
import { diagnoses, initialised, initRequest } from '../../api/schemas/setup.ts';
import { RUN_ANY_TEXT } from '../../services/access/roles.ts';
import { diagnose } from '../../services/setup/doctor.ts';
import { initRepository } from '../../services/setup/init.ts';
import { route } from '../route.ts';

// The caller names any directory of the server's machine, as with `POST /do`.
const needs = RUN_ANY_TEXT;

export const setupRoutes = [
  route(
    'POST /init',
    { summary: 'Give a repository its own workflow', needs, body: initRequest, response: initialised },
    ({ engine, body: { repository, ...options } }) => initRepository(engine.host, repository, options),
  ),

  route(
    'POST /doctor',
    {
      summary: 'Check git, the agents, the sandbox and the forge',
      needs,
      body: doOptions.pick({ repository: true }),
      response: diagnoses,
    },
    async ({ engine, body }) => ({ checks: await diagnose(engine.host, body.repository) }),
  ),
];
