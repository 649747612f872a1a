mocks:
  tree:
    outputs: { path: /worktrees/tidy, branch: tidy/1, commit: abc123, worktree_created: true, branch_created: true }
default_mock: { condition: met }
cases:
  - name: approved tidying is committed, and its worktree removed
    trigger: scheduler
    mocks:
      review: { review: { decision: approve } }
    expect:
      status: succeeded
      steps:
        review: { prompt: { contains: tidy/1 } }
        keep: { called_with: { env: { PWD: /worktrees/tidy } } }
        clear_away: { called_with: { with: { path: /worktrees/tidy } } }

  - name: tidying that breaks the tests is not kept
    mocks:
      tidy: { condition: not_met }
    expect:
      status: failed
      steps:
        tidy: { attempts: 3 }
        keep: { attempts: 0 }
