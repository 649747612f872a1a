import { expect } from 'vitest';
import { treesOf } from '../../run/evidence.ts';
import { sandbox } from '../../workspace/evidence/evidence.fixture.ts';
import { noteStartOfWork } from '../../workspace/evidence/start-of-work.ts';
import { formatComments } from './comments/line-comments.ts';
import { readChange } from './read-change.ts';

/** A task whose rounds record real evidence of `app`, a checkout with these files committed. */
export async function task(files, { paths = [], hasCode = true, setup = 'true', secrets = new Map() } = {}) {
  const box = sandbox();
  for (const [name, content] of Object.entries(files)) box.write(`app/${name}`, content);
  box.sh(`mkdir -p artifacts; cd app; git init -q; git add .; git commit -qm start; ${setup}`);
  await noteStartOfWork([box.dir], box.at('app'), new AbortController().signal, secrets);
  const form = { type: 'object', properties: { feedback: { type: 'string' } }, additionalProperties: false };
  const node = { id: 'review', step: { id: 'review', body: { kind: 'task', pushBack: { form } } }, rounds: [] };
  const subject = { node, state: { nodes: new Map([[node.id, node]]), origin: { places: { evidenceDir: box.dir } } } };
  return {
    ...box,
    subject,
    async round(script, ...comments) {
      box.sh(`cd app; ${script}`);
      const evidence = await box.record({
        paths,
        secrets,
        earlier: treesOf(node.rounds),
        checkouts: hasCode ? [box.at('app')] : [],
      });
      const input = { feedback: formatComments({ note: '', comments }) };
      const decision = { kind: 'pushed-back', actor: { name: 'reviewer' }, at: 0, input };
      node.rounds.push({
        number: node.rounds.length + 1,
        evidence,
        decision: comments.length > 0 ? decision : undefined,
      });
    },
    async files(from, to) {
      const change = await readChange(subject, { from, to });
      expect(change.problems).toEqual([]);
      return Object.fromEntries(change.files.map((file) => [file.path, file]));
    },
  };
}
