import type { Action } from './action.ts';
import { artifactActions } from './artifact/actions.ts';
import { chatCompletion } from './chat/chat-completion.ts';
import { fileActions } from './file/actions.ts';
import { forgeIssues } from './forge/issues.ts';
import { gitActions } from './git/actions.ts';
import { harnessRun } from './harness/harness-run.ts';
import { jqFilter } from './jq/jq-filter.ts';
import { logWrite } from './log-write.ts';
import { mailSend } from './mail/mail-send.ts';
import { noop } from './noop.ts';
import { outputsWrite } from './outputs-write.ts';
import { httpRequest } from './request/action.ts';
import { sqlActions } from './sql/actions.ts';
import { sshActions } from './ssh/actions.ts';
import { stateActions } from './state/actions.ts';
import { templateRender } from './template/template-render.ts';
import { waitActions } from './wait/actions.ts';

const actions: readonly Action[] = [
  harnessRun,
  chatCompletion,
  noop,
  logWrite,
  outputsWrite,
  jqFilter,
  templateRender,
  ...fileActions,
  ...artifactActions,
  ...waitActions,
  ...stateActions,
  httpRequest,
  mailSend,
  ...gitActions,
  ...sshActions,
  ...sqlActions,
  forgeIssues,
];

export const catalog: ReadonlyMap<string, Action> = new Map(actions.map((action) => [action.name, action]));
