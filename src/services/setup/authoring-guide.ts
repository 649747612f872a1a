/** What a coding agent is taught, through MCP's topic and as a skill. `test/cli/init.test.ts` runs its examples. */
export const AUTHORING_GUIDE = `# Writing and driving Reprise workflows

Reprise runs loops of coding agents, checks and people. A workflow is one YAML file, named by its file. A repository's
own are in \`.reprise/workflows/\`, and are found from anywhere inside it. The one named \`do\` is what
\`reprise do "a task"\` runs.

## Write

\`\`\`yaml
# .reprise/workflows/fix.yaml
type: chain # each step follows the one before; otherwise steps wait only for their \`depends\`
workspace: true # a checkout for this run alone, with agents and checks in a sandbox
params:
  - task: Make the importer accept empty files.
steps:
  - id: write
    action: harness.run
    with: { provider: claude, prompt: "\${params.task}" }
    checks: [sh test.sh] # a failure goes back to the agent, up to max_attempts (4)
    protect: [test.sh] # files that the agent may not change
    when_stuck: ask
  - id: review
    action: human.task
    with: { prompt: Land it?, push_back: { rewind_to: write } }
  - id: land
    action: git.land # one commit, of exactly what was approved
\`\`\`

- A step has \`run\` (shell text), or \`action\` with its inputs in \`with\`.
- \`\${params.name}\` and \`\${steps.id.outputs.name}\` insert values. In shell text a value is never parsed as code.
- \`retry_policy\`, \`repeat_policy\`, \`preconditions\`, \`continue_on\` and \`timeout_sec\` go on a step.
- \`workspace: { setup: npm ci }\` makes the checkout ready. It has only committed files.
- A check may be a second agent: \`- critic: { provider: codex, prompt: Find what must change. }\`.
- \`human.task\` waits for a person. A push-back reruns from \`rewind_to\`, and coding agents get the feedback.
- \`git.land\` takes \`via: merge\` (the default), \`push\` or \`pull_request\`.
- \`schedule\` takes a cron expression, and needs a scheduler.

Do not guess at a key: \`reprise schema dag\` prints them all. \`reprise validate\`, or a preview with dagu_change,
reports each unknown one with its line and what to write instead.

\`\`\`sh
reprise validate fix
\`\`\`

## Test

A test runs the workflow on the real engine, with mocks in place of agents, commands, checks, people and landing. It
costs nothing, so run it after every edit.

\`\`\`yaml
# .reprise/workflows/fix.test.yaml
mocks:
  land: {}
cases:
  - name: a failed check and a push-back both reach the agent
    mocks:
      write:
        results: # one for each attempt
          - { files: { a.txt: one }, checks: [{ exit_code: 1, stdout: empty files fail }] }
          - { files: { a.txt: two } }
          - { files: { a.txt: three } }
      review: { reviews: [{ decision: push_back, values: { feedback: Say three } }, { decision: approve }] }
    expect:
      status: succeeded
      steps:
        write: { attempts: 3, prompt: { contains: Say three } }
\`\`\`

A step with side effects and no mock makes the case invalid, and the report has a mock to paste. \`reprise test --init
NAME\` writes a first file, and \`reprise schema test\` prints every key.

\`\`\`sh
reprise test fix
\`\`\`

## Drive

A real run pays for an agent, so start one only when you are asked to. \`start\` returns once the run ends or waits for
a person. A run is named \`workflow:id\`.

\`\`\`sh
reprise start fix --run-id empty -- task="Accept empty files"
reprise status fix:empty --json
reprise logs fix:empty --step write
reprise inbox
reprise review fix:empty
\`\`\`

Without a terminal, \`review\` only prints the checks and the change. A decision is recorded as that of the person you
work for: show them the change, and make one only when they have said so. Name the round that they saw.

\`\`\`sh
reprise human-task push-back fix:empty --step review --expected-round 1 --input feedback="Say so in the README" --remember "Document each change of behaviour."
\`\`\`

The run goes on in the background, and \`status\` says \`waiting\` when the next round is open. \`--remember\` is for a
correction that they want every later agent to get: it lands with the change, in \`.reprise/lessons/\`.

\`\`\`sh
reprise human-task complete fix:empty --step review --expected-round 2
\`\`\`

\`reprise tell RUN TEXT\` speaks to an agent at work, \`reprise stop RUN\` ends a run, and \`reprise retry RUN\` goes on
from a failure. If a run cannot start, \`reprise doctor\` says why. Over MCP, dagu_read, dagu_change and dagu_execute do
the same as these commands.
`;

export const SKILL = `---
name: reprise
description: Write, test and drive Reprise workflows. Use when asked about files in .reprise/, the reprise command, or a loop of coding agents, checks and reviews.
---

${AUTHORING_GUIDE}`;
