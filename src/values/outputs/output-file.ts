import { isJsonText } from '../exact-json.ts';
import { Failure } from '../failure.ts';
import type { DeclaredOutput } from './spec.ts';

/** Reads what a step wrote to `DAGU_OUTPUT_FILE`: each declared output, once. `null` stands for bytes that are not text. */
export function parseOutputFile(content: string | null, declared: readonly DeclaredOutput[]): Map<string, string> {
  if (content === null) throw fault('it is not valid UTF-8');
  const types = new Map(declared.map(({ name, type }) => [name, type]));
  const outputs = new Map<string, string>();
  for (const { name, value, line } of records(content)) {
    if (!types.has(name)) throw fault(`undeclared step output "${name}" at line ${line}: list it under outputs`);
    if (outputs.has(name)) throw fault(`duplicate step output "${name}" at line ${line}`);
    if (types.get(name) === 'json' && !isJsonText(value)) throw fault(`step output "${name}" is not valid JSON`);
    outputs.set(name, value);
  }
  const missing = declared.find(({ name }) => !outputs.has(name));
  if (missing) throw fault(`declared step output "${missing.name}" was not emitted`);
  return outputs;
}

function* records(content: string): Generator<{ name: string; value: string; line: number }> {
  const lines = content.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
  if (lines.at(-1) === '') lines.pop();
  for (let index = 0; index < lines.length; index++) {
    const text = lines[index] ?? '';
    const line = index + 1;
    if (text === '') throw fault(`empty line at line ${line}`);
    const marker = /=|<</.exec(text);
    if (!marker) throw fault(`invalid step output record at line ${line}: write name=value or name<<DELIMITER`);
    if (marker.index === 0) throw fault(`missing output name at line ${line}`);
    const name = text.slice(0, marker.index);
    const rest = text.slice(marker.index + marker[0].length);
    if (marker[0] === '=') {
      yield { name, value: rest, line };
      continue;
    }
    if (!/^[A-Za-z_]\w*$/.test(rest)) throw fault(`invalid multiline delimiter at line ${line}`);
    index = lines.indexOf(rest, line);
    if (index < 0) throw fault(`unclosed multiline output "${name}" at line ${line}`);
    yield { name, value: lines.slice(line, index).join('\n'), line };
  }
}

function fault(cause: string): Failure {
  return new Failure(`failed to parse DAGU_OUTPUT_FILE: ${cause}`);
}
