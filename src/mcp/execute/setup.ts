import { initRequest } from '../../api/schemas/setup.ts';
import { RUN_ANY_TEXT } from '../../services/access/roles.ts';
import { diagnose } from '../../services/setup/doctor.ts';
import { initRepository } from '../../services/setup/init.ts';
import { required } from '../input.ts';
import { type Answer, type Call, requireAccess } from '../tool.ts';
import type { ExecuteInput } from './input.ts';

/** The actions `init` and `doctor`, which are about a repository and start no run. */
export async function setUp(call: Call, input: ExecuteInput): Promise<Answer> {
  requireAccess(call, RUN_ANY_TEXT);
  required(input, 'repository');
  const { host } = call.engine;
  const { repository, ...options } = initRequest.strip().parse(input);
  const fields =
    input.action === 'init'
      ? await initRepository(host, repository, options)
      : { checks: await diagnose(host, repository) };
  return { text: `The ${input.action} action is done.`, attached: [], fields: { ...fields } };
}
