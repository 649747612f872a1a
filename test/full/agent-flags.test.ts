import { beforeAll, expect } from 'vitest';
import { KNOWN_FLAGS } from '../../src/actions/harness/known-flags.ts';
import { test } from '../support/sandbox.ts';
import { installClis, realAgents } from './agent-clis-setup.ts';
import { installPresets, realPreset } from './agent-presets-setup.ts';

beforeAll(() => Promise.all([installClis(), installPresets()]), 900_000);

const SUBCOMMANDS = { codex: 'exec', opencode: 'run' };

test.for(Object.keys(KNOWN_FLAGS))(
  'no flag in the help of %s would be taken for a misspelling',
  async (cli, { box }) => {
    if (cli === 'claude' || cli === 'codex') await realAgents(box);
    else await realPreset(box, cli, [], { isLoggedIn: false });
    const help = box.sh(`${cli} ${SUBCOMMANDS[cli] ?? ''} --help > help 2>&1; cat help`);
    const listed = [...help.matchAll(/^ {1,8}(?:-\w+, +)?--(\w[-\w]*)/gm)].map(([, flag]) => flag);
    expect(listed).toContain('model');
    expect(listed.filter((flag) => !KNOWN_FLAGS[cli].split(/\s+/).includes(flag))).toEqual([]);
  },
);
