params: { repo: /path/to/checkout, task: Accept empty files }
mocks:
  rounds/write: {}
  rounds/test: {}
  rounds/judge: { outputs: { accepted: true, objection: "" } }
  rounds/verdict: {}
cases:
  - name: a round whose tests fail is not judged, and the next one is
    mocks:
      rounds/test: { results: [{ exit_code: 2 }, {}] }
    expect:
      status: succeeded
      steps:
        rounds/write: { attempts: 2, prompt: { contains: Accept empty files } }
        rounds/judge: { attempts: 1 }
        rounds/verdict: { called_with: { run: { contains: test "true" = true } } }

  - name: it gives up after four objections
    mocks:
      rounds/judge: { outputs: { accepted: false, objection: It has no test. } }
      rounds/verdict: { exit_code: 1 }
    expect:
      status: failed
      steps:
        rounds: { attempts: 4 }
