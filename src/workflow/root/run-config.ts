import { objectIn } from '../../values/json.ts';
import type { Workflow } from '../workflow.ts';

/** What a caller of Cockpit, the API or MCP may not choose for a new run. */
interface RunConfig {
  readonly disableParamEdit: boolean;
  readonly disableRunIdEdit: boolean;
}

export function runConfigOf({ sections }: Workflow): RunConfig {
  const written = objectIn(sections.run_config);
  return {
    disableParamEdit: written.disable_param_edit === true,
    disableRunIdEdit: written.disable_run_id_edit === true,
  };
}
