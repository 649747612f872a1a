mocks:
  list:
    outputs:
      issues:
        - { url: "https://forge.example/shop/issues/1", task: Accept empty files }
        - { url: "https://forge.example/shop/issues/2", task: Round prices }
real: [queue] # In a test, a queued run never starts.
cases:
  - name: each labelled issue gets a run
    expect:
      status: succeeded
      steps:
        list: { called_with: { with: { label: agent } } }
        queue: { stdout: { contains: '"queued": 2' } }
