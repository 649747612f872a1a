import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { scenarios } from '../support/scenarios.ts';

describe('the working directory', () => {
  const made = (reference) => `steps:
  - {id: make, run: "echo dir=<root>/built >> $DAGU_OUTPUT_FILE", outputs: [{name: dir}]}
  - {id: use, depends: make, working_dir: "${reference}", run: say $PWD}`;
  scenarios([
    [
      'is an empty one of the run by default',
      'steps: [{run: \'test "$PWD" = "$DAG_RUN_WORK_DIR"; say "[$(ls -A)]"\'}]',
      { said: ['[]'] },
    ],
    [
      "starts at the workflow's file, then at the root's, and is created",
      'working_dir: ../../a\nsteps: [{working_dir: b/c, run: say $(pwd -P)}]',
      { said: ['<root>/a/b/c'] },
    ],
    [
      "starts at the engine's directory when it begins with a variable",
      'env: {D: rel}\nworking_dir: $D\nsteps: [{run: say $PWD}]',
      { said: ['<root>/rel'] },
    ],
    [
      'expands a tilde and inherited variables',
      'steps: [{working_dir: ~/x, run: say $PWD}, {working_dir: $HOME/x, run: say $PWD}]',
      { said: ['<root>/user/x', '<root>/user/x'] },
    ],
    ['comes from an output', made('${steps.make.outputs.dir}'), { said: ['<root>/built'] }],
    [
      'with a misspelt output fails the step before it starts, and creates nothing',
      made('<root>/new/${steps.make.outputs.dri}'),
      {
        status: 'failed',
        said: [],
        error: '${steps.make.outputs.dri}',
        check: (box) => expect(box.exists('new')).toBe(false),
      },
    ],
    [
      'with an unset variable fails the run',
      'working_dir: <root>/new/$NOT_SET\nsteps: [{run: say no}]',
      { status: 'failed', said: [], error: 'NOT_SET' },
    ],
    [
      'that is a file fails the step',
      'steps: [{working_dir: <root>/plain, run: say no}]',
      { files: { plain: '' }, status: 'failed', error: 'not a directory' },
    ],
    [
      'may be given by a flag',
      'steps: [{run: say $PWD}]',
      { args: ['--default-working-dir', 'here'], said: ['<root>/here'] },
    ],
  ]);
});

describe('streams', () => {
  scenarios([
    [
      'a step can open /dev/stdout and /dev/stderr without losing its log',
      `steps:
  - {id: a, run: "echo one; echo two > /dev/stdout; echo three >&2; echo four > /dev/stderr"}
  - {depends: a, run: 'say $(cat \${a.stdout}) / $(cat \${a.stderr})'}`,
      { said: ['one two / three four'] },
    ],
    [
      'merged logs keep their order',
      `log_output: merged
steps:
  - {id: a, run: "echo 1; echo 2 >&2; echo 3; echo 4 >&2"}
  - {depends: a, run: 'say $(cat \${a.stdout})'}`,
      { said: ['1 2 3 4'] },
    ],
    [
      'a file copy is appended to, and the log and the variable still get it all',
      `working_dir: <root>
steps:
  - {id: a, run: "echo new; echo oops >&2", stdout: out.txt, stderr: err.txt, output: V}
  - {depends: a, run: 'say $(cat out.txt err.txt \${a.stdout}) $V'}`,
      { files: { 'out.txt': 'old\n' }, said: ['old new oops new new'] },
    ],
    [
      "a copy's directory must exist",
      'steps: [{run: say no, stdout: <root>/none/out.txt}]',
      { status: 'failed', said: [] },
    ],
    [
      'stdin is empty, or a file that each command of a list reads from its start',
      `steps:
  - {id: a, run: 'say "[$(cat)]"'}
  - {depends: a, stdin: <root>/in.txt, run: ['say $(cat)', 'say $(cat /dev/stdin)']}`,
      { files: { 'in.txt': 'text' }, said: ['[]', 'text', 'text'] },
    ],
    [
      'the commands of a list share the output file, and stop at the first failure',
      `steps:
  - {id: a, run: ['echo x=1 >> $DAGU_OUTPUT_FILE', 'echo y=2 >> $DAGU_OUTPUT_FILE'], outputs: [{name: x}, {name: y}]}
  - {run: ['say \${steps.a.outputs.x}\${steps.a.outputs.y}', 'false', 'say never']}`,
      { status: 'failed', said: ['12'] },
    ],
    [
      'background work does not hold the step up, and lives on',
      `steps:
  - {id: a, run: "(until test -e <root>/go; do sleep 0.02; done; echo late; touch <root>/done) & echo early", output: V}
  - {depends: a, run: "touch <root>/go; until test -e <root>/done; do sleep 0.02; done; say $V"}`,
      { said: ['early'] },
    ],
    [
      'captured output past the limit fails the step',
      'max_output_size: 10\nsteps: [{run: echo 12345678901, output: V}]',
      { status: 'failed', error: 'exceeded maximum size limit of 10 bytes' },
    ],
    [
      'output that is not captured has no limit',
      'max_output_size: 10\nsteps: [{id: a, run: head -c 3000000 /dev/zero}, {depends: a, run: "say $(wc -c < ${a.stdout})"}]',
      { said: ['3000000'] },
    ],
    [
      'logs are laid out by run and attempt, for the owner alone',
      'log_dir: <root>/logs\nsteps: [{id: a, run: "true"}]',
      {
        check(box) {
          const paths = readdirSync(box.path('logs'), { recursive: true }).sort();
          const run = String.raw`flow/dag-run_\d{8}_\d{6}Z_r`;
          const step = String.raw`${run}/run_\d{8}_\d{6}Z_\w+/a\.\d{8}\.\d{6}\.\d{3}\.r`;
          for (const pattern of [
            String.raw`${run}/dag-run_\d{8}\.\d{6}\.\d{3}\.r\.log`,
            `${step}.out`,
            `${step}.err`,
          ]) {
            expect(paths).toContainEqual(expect.stringMatching(new RegExp(`^${pattern}$`)));
          }
          const stored = [box.path('logs'), box.path('home/reprise')].flatMap((dir) =>
            readdirSync(dir, { recursive: true }).map((name) => join(dir, name)),
          );
          expect(stored.filter((path) => statSync(path, { throwIfNoEntry: false })?.mode & 0o077)).toEqual([]);
        },
      },
    ],
  ]);
});

describe('the artifact directory', () => {
  scenarios([
    [
      'exists before the first step when something refers to it',
      'preconditions: test -d "$DAG_RUN_ARTIFACTS_DIR"\nsteps: [{run: say ran}]',
      { said: ['ran'] },
    ],
    ['is absent otherwise', "steps: [{run: 'say $(env | grep -c ARTIFACTS_DIR=)'}]", { said: ['0'] }],
    [
      'may be placed',
      'artifacts: {enabled: true, dir: <root>/kept}\nsteps: [{action: artifact.write, with: {path: a/b.txt, content: hi}}]',
      {
        check: (box) =>
          expect(readdirSync(box.path('kept'), { recursive: true })).toContainEqual(
            expect.stringMatching(/^flow\/dag-run_.*_r\/a\/b\.txt$/),
          ),
      },
    ],
    [
      'cannot be left by a path that resolves outwards',
      'env: {UP: ../x}\nsteps: [{run: say no, stdout: {artifact: "${UP}"}}]',
      { status: 'failed', said: [], error: 'must not contain parent directory segments' },
    ],
    [
      'or by a link',
      `steps:
  - {id: a, run: ln -s <root> $DAG_RUN_ARTIFACTS_DIR/link}
  - {depends: a, run: echo x, stdout: {artifact: link/victim}}`,
      { files: { victim: 'kept' }, status: 'failed', check: (box) => expect(box.read('victim')).toBe('kept') },
    ],
  ]);
});
