mocks:
  handler_on.init: {}
  measure: { stdout: "1200000" }
  list_largest: {}
  remove_old/remove: { results: [{ stdout: archive.log }, { stdout: recent.log }] }
cases:
  - name: the model asks before it removes recent logs, once the check has refused its claim
    mocks:
      __agent__:
        turns:
          - { call: measure }
          - { call: remove_old, with: { days: 30 } }
          - { call: set_task_status, with: { task: under_quota, status: completed } }
          - { call: ask_user, with: { question: May I remove last week's logs? } }
          - { call: remove_old, with: { days: 7 } }
          - { call: set_task_status, with: { task: under_quota, status: completed } }
        verify: [{ exit_code: 1, stdout: the logs take 800000 bytes }, passed]
      ask_user: { review: { decision: approve, values: { answer: Yes. } } }
    expect:
      status: succeeded
      steps:
        __agent__: { prompt: { contains: the logs take 800000 bytes } }
        remove_old: { attempts: 2, outputs: { removed: recent.log } }
        remove_old/remove: { called_with: { run: { contains: -mtime "+7" } } }
