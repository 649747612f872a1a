// What a simulation has in place of a model, of git, and of the copying of files between machines.

const SETTLE = ['set_task_status', { task: 'goal', status: 'completed', reason: 'Seen.' }];
const MOVES = [[['s0']], [['s1']], [['s0'], ['s1']], [['ask_user', { question: 'Well?' }]], [SETTLE], [SETTLE]];

/** Directs a `type: agent` run at random. */
export function randomModel(random, clock) {
  return {
    async complete({ messages }, { signal }) {
      await clock.sleep(random.below(50));
      signal.throwIfAborted();
      const calls = random.pick(MOVES).map(([name, args = {}], index) => ({
        id: `c${messages.length}_${index}`,
        name,
        arguments: JSON.stringify(args),
      }));
      return { message: { role: 'assistant', text: '', calls } };
    },
  };
}

/** Every agent changes one file, and no review has a checkout to show. */
export const workspace = {
  async noteStartOfWork() {},
  async noteTreeBefore() {},
  async forgetTreeBefore() {},
  async noteAttemptStart() {},
  noteAttemptEnd: async (_attempt, changed) => changed,
  changesSinceBefore: async () => [{ path: 'edited', change: 'modified' }],
  checkoutChange: async () => undefined,
  recordEvidence: async () => ({ files: [], trees: [] }),
};

export const sharedFiles = {
  keepsArtifacts: false,
  async ready() {},
  follow() {},
  settle: async (_operation, result) => result,
  storeSnapshots: async () => true,
  async close() {},
};
