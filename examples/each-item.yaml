# A `retry` of the run goes through only the items that failed.
#
#   reprise start each-item.yaml
description: Run steps for each item of a list, two at a time, with retries.
type: chain
steps:
  - id: find
    run: echo '["api", "web", "worker"]'
    output: PACKAGES
  - id: each
    foreach:
      items: ${PACKAGES}
      max_concurrent: 2
      steps:
        - id: build
          run: echo "Building ${foreach.item}"
          retry_policy: { limit: 2, interval_sec: 30 }
