import { test } from '../support/sandbox.ts';
import { killWorkspaceRuns, patient } from './workspace-kills.ts';

test('a workspace run that is killed again and again lands once, by merge', patient, ({ box }) =>
  killWorkspaceRuns(box, 'merge'),
);
