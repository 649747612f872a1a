# An outer loop: a person closes it. Work reaches them only after the tests pass, and what they send back goes into the
# agent's next prompt.
#
#   reprise start outer-loop.yaml -- repo=/path/to/checkout task='Accept empty files'
#   reprise review
description: Have an agent make a change, review it, and commit it.
type: chain
params:
  - { name: repo, type: string, required: true }
  - { name: task, type: string, required: true }
working_dir: ${params.repo}

steps:
  - id: write
    action: harness.run
    with:
      provider: claude
      permission_mode: acceptEdits
      add_dir: ${context.paths.artifacts_dir}
      prompt: |
        ${params.task}
        When ${context.paths.artifacts_dir}/test.log exists, it shows why the tests last failed.
    repeat_policy:
      repeat: until
      condition: make test > "${context.paths.artifacts_dir}/test.log" 2>&1
      limit: 4
      on_limit: fail

  - id: review
    action: human.task
    with:
      prompt: "Ready to commit? The task was: ${params.task}"
      artifacts: [test.log]
      form:
        type: object
        properties:
          note: { type: string, title: A line for the commit message }
      push_back:
        rewind_to: write
        form:
          type: object
          required: [feedback]
          properties:
            feedback: { type: string, title: "What should change?" }

  - id: commit
    run: |
      git add --all
      git commit --message "${params.task}" --message "${steps.review.outputs.note}"
