export const oneStep = 'steps:\n  - id: greet\n    run: echo hello\n';

/** Runs until the file `go` exists. */
export const blocked = `
steps:
  - id: work
    run: echo started >> <root>/started; until [ -f <root>/go ]; do sleep 0.1; done
`;

export const reviewed = `
steps:
  - id: draft
    run: printf '%s\\n' "\${feedback:-first}" >> <root>/drafts
  - id: check
    depends: draft
    action: human.task
    with:
      prompt: Is the draft good?
      form: {type: object, properties: {copies: {type: integer, maximum: 5, default: 1}}}
      push_back:
        rewind_to: draft
        form: {type: object, required: [feedback], properties: {feedback: {type: string}}}
  - id: publish
    depends: check
    run: echo \${steps.check.outputs.copies} > <root>/published
`;

export const gated = `
steps:
  - id: plan
    run: echo planned >> <root>/plans
    approval: {prompt: Apply the plan?, input: [TICKET], required: [TICKET]}
  - id: apply
    depends: plan
    run: echo "$TICKET" > <root>/applied
`;
