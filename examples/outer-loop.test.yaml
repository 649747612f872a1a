params: { repo: /path/to/checkout, task: Accept empty files }
mocks:
  commit: {}
cases:
  - name: a push-back reaches the agent, and the note reaches the commit
    mocks:
      write: { results: [{ condition: not_met }, { condition: met }] }
      review:
        reviews:
          - { decision: push_back, values: { feedback: Add a test } }
          - { decision: approve, values: { note: With a test } }
    expect:
      status: succeeded
      steps:
        write: { attempts: 3, prompt: { contains: Add a test } }
        commit: { attempts: 1, called_with: { run: { contains: With a test } } }

  - name: work that never passes reaches nobody
    mocks:
      write: { condition: not_met }
    expect:
      status: failed
      steps:
        write: { attempts: 4 }
        commit: { attempts: 0 }
