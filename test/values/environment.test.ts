import { describe, expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { installSay, scenarios } from '../support/scenarios.ts';

const hostile = 'a "b" $(touch marker) `c`';

describe('values are data', () => {
  scenarios([
    [
      'a param is printed unchanged and runs nothing',
      'working_dir: <root>\nparams: [{name: title, type: string}]\nsteps:\n  - run: printf \'%s\\n\' "${params.title}" > said',
      { args: ['--', `title=${hostile}`], said: [hostile], check: (box) => expect(box.exists('marker')).toBe(false) },
    ],
    [
      'inserted text is never scanned again',
      `env: {HIDDEN: no}
steps:
  - {id: a, run: "echo '$'{HIDDEN} '$'{env.HIDDEN}", output: V}
  - {depends: a, env: {W: "\${V}"}, action: exec, with: {command: say, args: ["\${V}", "\${W}"]}}`,
      { said: ['${HIDDEN} ${env.HIDDEN} ${HIDDEN} ${env.HIDDEN}'] },
    ],
    [
      'a value too large for the environment stops no step, and can still be read',
      `steps:
  - {id: a, run: "head -c 500000 /dev/zero | tr '\\\\0' x", output: BIG}
  - {depends: a, run: 'say $(printf %s "$BIG\${a.output}" | wc -c)'}`,
      { said: ['1000000'] },
    ],
  ]);
});

describe('the environment', () => {
  scenarios([
    [
      "a variable of the caller's shell is withheld, and the log says how to pass it",
      'steps: [{run: \'say "[$TEAM_HOME]"; cp $DAG_RUN_LOG_FILE <root>/log\'}]',
      {
        env: { TEAM_HOME: '/srv/team' },
        said: ['[]'],
        check: (box) => expect(box.read('log')).toMatch(/\$TEAM_HOME.*withheld.*env: \{TEAM_HOME: "\$\{TEAM_HOME\}"\}/),
      },
    ],
    [
      'root env imports it',
      'env: {TEAM_HOME: "${TEAM_HOME}"}\nsteps: [{run: say $TEAM_HOME $LC_X $DAGU_X}]',
      { env: { TEAM_HOME: 't', LC_X: 'l', DAGU_X: 'd' }, said: ['t l d'] },
    ],
    [
      "the engine's credentials never arrive",
      'steps: [{run: \'say "[$DAGU_AUTH_BASIC_PASSWORD]"\'}]',
      { env: { DAGU_AUTH_BASIC_PASSWORD: 'pw' }, said: ['[]'] },
    ],
    [
      'each source wins over the one before',
      `params: {A: param, B: param, C: param, D: param, E: param, F: param}
env: {B: env, C: env, D: env, E: env, F: env, DAG_NAME: forged}
secrets: [{name: D, provider: env, key: S}, {name: E, provider: env, key: S}]
steps:
  - {id: one, run: echo output, output: E}
  - {id: two, depends: one, run: echo output, output: F}
  - {depends: two, env: {F: step}, run: "say $A $B $C $D $E $F $DAG_NAME \${params.C}"}`,
      {
        files: { 'home/dags/.env': 'C=dotenv\nD=dotenv' },
        env: { S: 'hush-hush' },
        said: ['param env dotenv hush-hush output step flow param'],
      },
    ],
    [
      'of two output variables with one name, the more distant wins',
      'type: chain\nsteps: [{run: echo far, output: V}, {run: echo near, output: V}, {run: say $V}]',
      { said: ['far'] },
    ],
    [
      'a step sees only what is upstream',
      `steps:
  - {id: a, run: echo x, output: V}
  - {id: wait, run: sleep 0.3}
  - {depends: wait, run: "say \\"[$V]\\" '\${a.exit_code}'"}`,
      { said: ['[] ${a.exit_code}'] },
    ],
    [
      'step env reads inherited variables only by their scope',
      'steps: [{env: {A: $HOME/x, B: "${env.HOME}/x"}, run: say "$A" "$B"}]',
      { said: ['$HOME/x <root>/user/x'] },
    ],
    [
      'dotenv files are looked for under the working directory first, and later ones win',
      'working_dir: <root>/w\ndotenv: [more.env]\nsteps: [{run: say $A $B}]',
      { files: { 'w/.env': 'A=1\nB=1', 'home/dags/.env': 'A=beside', 'home/dags/more.env': 'B=2' }, said: ['1 2'] },
    ],
    [
      'a param is computed by eval unless it is given',
      `consts: [{c: k}]
params:
  - {name: a, eval: "$(echo 1)\${consts.c}"}
  - {name: b, eval: "\`echo \${params.a}$FROM_HOST\`"}
  - {name: c, eval: $(say ran)}
  - {name: d, eval: $(false), default: fallback}
steps: [{run: say $a $b $c $d "$DAG_PARAMS_JSON"}]`,
      {
        args: ['--', 'c=given'],
        env: { FROM_HOST: 'h' },
        said: ['1k 1kh given fallback {"a":"1k","b":"1kh","c":"given","d":"fallback"}'],
      },
    ],
    [
      'the run context',
      `steps:
  - id: s
    name: the step
    run: |
      say \${context.dag.name} \${run.id} "\${context.step.name}" \${step.id} \${context.trigger.type} '\${context.run.status}'
      test "\${context.paths.work_dir}\${paths.log_file}" = "$DAG_RUN_WORK_DIR$DAG_RUN_LOG_FILE"
      test "\${context.paths.step_stdout_file}\${paths.step_output_file}" = "$DAG_RUN_STEP_STDOUT_FILE$DAGU_OUTPUT_FILE"
      test -f "$DAG_RUN_STEP_STDERR_FILE" && test -f "$DAGU_OUTPUT_FILE" && test -f "$DAG_RUN_LOG_FILE" || exit 1
      echo \${context.attempt.id} \${run.started_at} | grep -Eq '^[0-9a-f]+ [0-9-]+T[0-9:]+Z$'`,
      { said: ['flow r the step s manual ${context.run.status}'] },
    ],
    [
      'every form of output',
      `steps:
  - {id: a, run: "echo '{\\"n\\": 1, \\"l\\": [true]}'", output: {all: {from: stdout, decode: json}, lit: x}}
  - {id: b, run: "echo '{\\"n\\": 2}'", stdout: {outputs: {decode: json}}}
  - {id: c, run: "echo '{\\"n\\": 3}'", output_schema: {type: object, required: [n]}}
  - {id: d, output: {v: "\${steps.c.outputs.n}4"}}
  - {depends: [a, b, c, d], run: "say \${a.output.all.l[0]} \${steps.a.outputs.lit} \${steps.b.outputs.n} \${c.output.n} \${d.output.v}"}`,
      { said: ['true x 2 3 34'] },
    ],
    [
      'dagu and reprise on the PATH reach this home',
      'steps: [{env: {PATH: "<root>/bin:/usr/bin:/bin"}, run: "dagu status flow | grep -q Running && reprise history | grep -q flow"}]',
      {},
    ],
    [
      'state outlives a step, and actions write to the log',
      `type: chain
steps:
  - {action: state.set, with: {key: k, value: {n: 1}}}
  - {action: state.get, with: {key: k}, output: GOT}
  - {action: jq.filter, with: {filter: .value.n + 1, data: "\${GOT}"}, output: SUM}
  - {action: template.render, with: {template: "{{ .n }}!", data: {n: "\${SUM}"}}, output: TEXT}
  - {action: state.list, with: {prefix: k}, output: ALL}
  - run: say $TEXT \${ALL.entries[0].version}`,
      { said: ['2! 1'] },
    ],
  ]);
});

test('it does not matter whose shell resumes a run, and what was pinned goes when it succeeds', async ({ box }) => {
  installSay(box);
  const flow = `env: {A: "\${FROM_HOST}"}
type: chain
steps:
  - {id: ask, action: human.task, with: {prompt: Go?}}
  - run: say $A $LC_WHO
  - {action: exec, with: {command: say, args: ["\${FOR_EXEC}"]}}
  - {action: dag.run, with: {dag: child}}
---
name: child
env: {B: "\${FOR_CHILD}"}
steps: [{run: say $B}]`;
  const env = (who) => ({ FROM_HOST: `token-of-${who}`, LC_WHO: who, FOR_EXEC: who, FOR_CHILD: who });
  await box.start(flow, [], { env: env('starter') });
  expect((await box.succeeds(['status', '--json', 'flow'])).stdout).not.toContain('token-of');
  await box.succeeds(box.decision('complete', 'ask'), { env: env('reviewer') });
  await box.reaches('succeeded');
  expect(box.lines('said')).toEqual(['token-of-starter starter', 'starter', 'starter']);
  await box.settles();
  expect(box.storedWith('token-of')).toEqual([]);
});
