import { eventually } from '../support/sandbox.ts';

export const write = '{ id: write, action: harness.run, with: { provider: coder, prompt: "Add a line.\\nBe brief." } }';
export const review = '{ id: review, action: human.task, with: { prompt: Land?, push_back: { rewind_to: write } } }';
export const land = (via = 'merge') => `{ id: land, action: git.land, with: { via: ${via} } }`;

/** A repository whose path has a space, a scripted agent, and shorthands for a workflow that works on it. */
export function shop(box, agent = 'echo agent >> app.txt', files = {}) {
  const repo = box.repository({ 'app.txt': 'one\n', 'other.txt': 'other\n', ...files }, 'my shop');
  box.program('coder', `printf '%s\\n' "$*" >> <root>/prompts\n${agent}`);
  const sh = (script) => box.sh(`cd 'my shop'; ${script}`);
  const view = (id = 'r') => box.status('flow', id);
  return {
    repo,
    sh,
    view,
    flow: (steps = [write, review, land()], workspace = '') =>
      box.workflow(`
type: chain
workspace: { repo: "${repo}", ${workspace} }
sandbox: false
harnesses: { coder: { binary: coder } }
steps: [${steps.join(', ')}]
`),
    start: (id = 'r') => box.run(['start', '--run-id', id, 'flow']),
    approve: (round = 1, id = 'r') =>
      box.run(['human-task', 'complete', '--run-id', id, '--step', 'review', '--expected-round', `${round}`, 'flow']),
    round: (number, id = 'r') =>
      eventually(`round ${number}`, async () => {
        const found = await view(id);
        const { rounds } = found.steps.find(({ name }) => name === 'review').task;
        if (!['waiting', 'running', 'queued'].includes(found.status))
          throw new Error(`${found.status}: ${found.error}`);
        return found.status === 'waiting' && rounds.length === number && rounds;
      }),
    /** The directories of workspaces that exist now. */
    checkouts: () =>
      box
        .sh("find home -maxdepth 5 -name workspace -o -name 'workspace.*'")
        .split('\n')
        .flatMap((dir) => (dir ? `${dir}/checkout` : [])),
  };
}
