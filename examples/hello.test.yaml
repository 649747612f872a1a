cases:
  - name: the greeting has the param and the day
    params: { name: Ada }
    mocks:
      today: { stdout: Monday }
    expect:
      status: succeeded
      steps:
        greet: { stdout: { contains: "Hello, Ada. It is Monday." } }
