# A background loop: a schedule starts it, and it works in a worktree of its own, so that it disturbs nobody and several
# nights' work can wait for review side by side. Put it in the workflows directory, set the default of `repo`, and keep
# `reprise scheduler` running.
description: Fix one lint finding every night, and leave it on a branch for review.
schedule: "30 2 * * 1-5"
timeout_sec: 3600 # Time spent waiting for the review does not count.
type: chain
params:
  - { name: repo, type: string, default: /path/to/checkout }
working_dir: ${params.repo}

steps:
  - id: tree
    action: git.worktree.add
    with: { branch: "tidy/${context.run.id}", create_branch: true }

  - id: tidy
    working_dir: ${steps.tree.outputs.path}
    action: harness.run
    with:
      provider: codex
      sandbox: workspace-write
      prompt: Run `make lint`, pick one finding, and fix it without changing behaviour.
    repeat_policy: { repeat: until, condition: make test, limit: 3, on_limit: fail }

  - id: review
    action: human.task
    with:
      prompt: Keep last night's tidying on ${steps.tree.outputs.branch}?
      push_back:
        rewind_to: tidy
        form:
          type: object
          required: [feedback]
          properties:
            feedback: { type: string }

  - id: keep
    working_dir: ${steps.tree.outputs.path}
    run: git add --all && git commit --message 'Fix a lint finding'

  - id: clear_away
    action: git.worktree.remove
    with: { path: "${steps.tree.outputs.path}" }
