params: { repo: /path/to/checkout }
cases:
  - name: a quiet day asks nobody
    mocks:
      assess: { outputs: { risk: low, reason: Only the README changed. } }
    expect:
      status: succeeded
      steps:
        assess: { prompt: { contains: since 24 hours ago } }
        note: { stdout: { contains: Only the README changed. } }
        look: skipped

  - name: a risky commit goes to a person, after a retry
    mocks:
      assess: { results: [{ exit_code: 1 }, { outputs: { risk: high, reason: It drops a table. } }] }
      look: { review: { decision: approve } }
    expect:
      status: succeeded
      steps:
        assess: { attempts: 2 }
        note: skipped
        look: { prompt: "A recent commit looks risky: It drops a table." }
