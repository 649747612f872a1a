# An inner loop: machines judge the work, and nobody is asked. Each round is a child run in which one agent writes, the
# tests run, and a second agent reads the result. The parent repeats it until one succeeds.
#
#   reprise start inner-loop.yaml -- repo=/path/to/checkout task='Accept empty files'
description: Repeat an agent until the tests pass and a second agent agrees.
params:
  - { name: repo, type: string, required: true }
  - { name: task, type: string, required: true }

steps:
  - id: rounds
    action: dag.run
    with:
      dag: round
      params:
        repo: ${params.repo}
        task: ${params.task}
        notes: ${context.paths.artifacts_dir}
    repeat_policy: { repeat: until, limit: 4 }
---
name: round
type: chain
params:
  - { name: repo, type: string }
  - { name: task, type: string }
  - { name: notes, type: string }
working_dir: ${params.repo}

steps:
  - id: write
    action: harness.run
    with:
      provider: claude
      permission_mode: acceptEdits
      add_dir: ${params.notes}
      prompt: |
        ${params.task}
        If ${params.notes} holds test.log or objection.txt, they say why the last try was turned down.

  - id: test
    run: make test > "${params.notes}/test.log" 2>&1

  - id: judge
    action: harness.run
    with:
      provider: codex
      sandbox: read-only
      prompt: |
        The uncommitted change in this checkout should do this: ${params.task}
        Reply with one JSON object and no other text: {"accepted": true or false, "objection": "what is wrong, if anything"}
    output_schema:
      type: object
      required: [accepted, objection]
      properties:
        accepted: { type: boolean }
        objection: { type: string }

  - id: verdict
    run: |
      printf '%s\n' "${judge.output.objection}" > "${params.notes}/objection.txt"
      test "${judge.output.accepted}" = true
