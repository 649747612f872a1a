description: Every ten minutes, turn each new issue with the label `agent` into a pull request.
schedule: "*/10 * * * *"
type: chain
working_dir: ~/src/shop
steps:
  - { id: list, action: forge.issues, with: { label: agent } }
  - id: queue
    action: dag.enqueue
    parallel: ${list.outputs.issues}
    with: { dag: fix, item: "${ITEM.url}", params: { task: "${ITEM.task}" } }
---
name: fix
type: chain
workspace: { repo: ~/src/shop, base: origin/HEAD }
params: [{ name: task, required: true }]
steps:
  - action: harness.run
    with: { provider: claude, prompt: "${params.task}" }
    checks: [make test]
  - { action: git.land, with: { via: pull_request } }
