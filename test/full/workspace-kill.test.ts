import { killWorkspaceRuns, patient } from '../crash/workspace-kills.ts';
import { test } from '../support/sandbox.ts';

test('a workspace run that is killed again and again lands once, by push', patient, ({ box }) =>
  killWorkspaceRuns(box, 'push'),
);
