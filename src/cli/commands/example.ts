import { readExamples } from '../../services/setup/examples.ts';
import { Failure } from '../../values/failure.ts';
import type { Invocation } from '../invocation.ts';
import { columns } from '../print/columns.ts';
import { print } from '../print/output.ts';

export async function example({ target, program }: Invocation): Promise<void> {
  const examples = readExamples(program).map((each, index) => ({ ...each, id: String(index + 1) }));
  if (!target)
    return print(columns([['ID', 'NAME', 'SUMMARY'], ...examples.map(({ id, name, summary }) => [id, name, summary])]));
  const found = examples.find(({ id, name }) => target === id || target === name);
  if (!found)
    throw new Failure(`invalid example ID "${target}": give a name, or a number from 1 to ${examples.length}`);
  print(`# Example ${found.id}: ${found.name}\n# ${found.summary}\n\n${found.text.trimEnd()}`);
}
