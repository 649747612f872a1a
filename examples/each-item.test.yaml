cases:
  - name: an item that fails once is tried again
    mocks:
      find: { stdout: '["api", "web"]' }
      each/build: { results: [{ exit_code: 1 }, {}] }
    expect:
      status: succeeded
      steps:
        each/build: { attempts: 3 }
