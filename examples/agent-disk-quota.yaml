# A model brings a directory of logs under its quota. The logs are made up, and live in the run's own work directory.
#
#   reprise start agent-disk-quota.yaml -- model=qwen3
#   reprise transcript agent-disk-quota
#
# It calls a local server that speaks OpenAI's protocol, such as Ollama. docs/reference/models.md has the other providers.
description: Let a model choose the steps that bring a directory under its quota.
type: agent
params:
  - { name: model, default: qwen3 }
  - { name: url, default: "http://localhost:11434/v1" }
env:
  LOGS: ${DAG_RUN_WORK_DIR}/logs

llm:
  provider: local
  model: ${params.model}
  base_url: ${params.url}
  max_tool_iterations: 15
  system: You look after a log directory. Ask before you remove anything that is less than 30 days old.

handler_on:
  init:
    run: |
      mkdir -p "$LOGS"
      cd "$LOGS"
      [ -e today.log ] || node -e '
        for (const [name, days] of [["archive.log", 90], ["recent.log", 10], ["today.log", 0]]) {
          fs.writeFileSync(name, "x".repeat(400000));
          fs.utimesSync(name, new Date(), new Date(Date.now() - days * 86400000));
        }'

tasks:
  - name: under_quota
    description: The logs take less than 500,000 bytes, and today's log is still there.
    verify: |
      test -e "$LOGS/today.log"
      size=$(cat "$LOGS"/* | wc -c)
      echo "the logs take $size bytes"
      test "$size" -lt 500000

steps:
  - id: measure
    description: Report how many bytes the logs take.
    run: cat "$LOGS"/* | wc -c
  - id: list_largest
    description: List the logs with their sizes and dates, largest first.
    run: ls -lS "$LOGS"
  - id: remove_old
    action: dag.run
    with:
      dag: remove-old-logs
      params:
        dir: ${LOGS} # pinned: the model chooses the age, never the directory
---
name: remove-old-logs
description: Remove the logs that are older than a number of days.
params:
  - { name: dir, required: true }
  - { name: days, type: integer, minimum: 1, required: true, description: The age in days. }
steps:
  - id: remove
    run: cd "${params.dir}" && find . -name '*.log' -mtime "+${params.days}" -print -delete | cut -c3-
    output: REMOVED
  - depends: remove
    action: outputs.write
    with:
      values:
        removed: ${REMOVED}
