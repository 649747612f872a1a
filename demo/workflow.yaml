description: An agent repeats until the tests pass, then a person reviews its work.
working_dir: ../../sample

steps:
  - id: implement
    action: harness.run
    with:
      prompt: |
        Do what TASK.md asks.
        When ${context.paths.artifacts_dir}/test.log exists, it shows why the tests last failed.
    repeat_policy:
      repeat: until
      condition: node --test > "${context.paths.artifacts_dir}/test.log" 2>&1
      limit: 5
      on_limit: fail

  - id: diff
    depends: implement
    run: git add --intent-to-add . && git diff
    stdout: { artifact: change.diff }

  - id: review
    depends: diff
    action: human.task
    with:
      prompt: The tests pass. Is slugify ready to commit?
      artifacts: [change.diff, test.log]
      push_back:
        rewind_to: implement
        form:
          type: object
          required: [feedback]
          properties:
            feedback: { type: string, title: "What should change?" }

  - id: commit
    depends: review
    run: git commit --all --message 'Add slugify'
