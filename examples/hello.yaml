# Steps run side by side unless one depends on another.
#
#   reprise start hello.yaml -- name=Ada
description: Take a param, and pass one step's output to the next.
params: [{ name: name, default: world }]
steps:
  - id: today
    run: date +%A
    output: DAY
  - id: greet
    depends: today
    action: log.write
    with: { message: "Hello, ${params.name}. It is ${DAY}." }
