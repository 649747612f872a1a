# An open loop: one pass of an agent, with nothing fed back. Its reply must match a schema, a router acts on it, and a
# person is asked only when the reply calls for one.
#
#   reprise start open-loop.yaml -- repo=/path/to/checkout
description: Read the last day's commits and flag risky ones.
params:
  - { name: repo, type: string, required: true }
  - { name: since, type: string, default: 24 hours ago }
working_dir: ${params.repo}

steps:
  - id: assess
    action: harness.run
    with:
      provider: claude
      allowed_tools: Bash(git log:*) Bash(git show:*)
      prompt: |
        Read the commits made since ${params.since}. Change nothing.
        Reply with one JSON object and no other text: {"risk": "low" or "high", "reason": "one sentence"}
    timeout_sec: 600
    retry_policy: { limit: 2, interval_sec: 0 }
    stdout: { artifact: assessment.json }
    output_schema:
      type: object
      required: [risk, reason]
      properties:
        risk: { enum: [low, high] }
        reason: { type: string }

  - id: triage
    depends: assess
    action: router.route
    with:
      value: ${assess.output.risk}
      routes: { low: [note], high: [look] }

  - id: note
    action: log.write
    with:
      message: "Nothing to look at: ${assess.output.reason}"

  - id: look
    action: human.task
    with:
      prompt: "A recent commit looks risky: ${assess.output.reason}"
      artifacts: [assessment.json]
