import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Failure } from '../failure.ts';
import { functionsOf } from './functions/table.ts';
import { checkTemplate, renderTemplate } from './render.ts';

const data = { a: { b: [1, 'x', null] }, s: 'text' };

/** Any error but a Failure is a crash, and is thrown on. */
function outcomeOf(text: string) {
  try {
    renderTemplate(text, data);
    return 'rendered';
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return error.message.startsWith('template: parse error') ? 'unparsed' : 'failed';
  }
}

it('renders or refuses any text, and checking agrees with rendering', () => {
  const piece = fc.oneof(
    fc.constantFrom(...'{{ }} {{- -}} /* */ ( ) | := = , . .a $ $x " ` \' \\ 1 0x 1e - nil len'.split(' '), ' ', '\n'),
    fc.constantFrom(
      ...['if 1', 'range .a', 'with $x := .s', 'else', 'end', 'break', 'define "t"', 'template "t" .', '.no'].map(
        (words) => `{{${words}}}`,
      ),
    ),
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  const seen = new Set<string>();
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), fc.boolean(), (pieces, isWrapped) => {
      const text = isWrapped ? `{{${pieces.join('')}}}` : pieces.join('');
      const outcome = outcomeOf(text);
      seen.add(outcome);
      expect(checkTemplate(text) !== undefined).toBe(outcome === 'unparsed');
    }),
    { seed: 1, numRuns: 5000 },
  );
  expect([...seen].sort()).toEqual(['failed', 'rendered', 'unparsed']);
});

it('has no function that crashes on odd arguments', () => {
  const argument = fc.constantFrom(
    ...'nil true 0 -1 2 9223372036854775807 1e308 .5 "" "a" "%*d(" . .a.b (list)'.split(' '),
  );
  for (const name of functionsOf('render').keys()) {
    fc.assert(
      fc.property(
        fc.array(argument, { maxLength: 3 }),
        (args) => outcomeOf(`{{ ${name} ${args.join(' ')} }}`) !== 'unparsed',
      ),
      { seed: 1, numRuns: 150 },
    );
  }
});

it.each([' ', '{{', '1', '1.', '"\\', '.a', '/*', '-', 'a '])('gets through a long run of %j', (piece) => {
  expect(outcomeOf(`{{ ${piece.repeat(300_000)}`)).toBe('unparsed');
});
