import fc from 'fast-check';
import { expect, test } from 'vitest';
import { paramsFromText } from '../../../src/workflow/params/supplied.ts';
import { formOf, paramsText } from './params.ts';

test('whatever is typed reaches the engine as that one value', () => {
  const form = formOf([{ name: 'NOTE', type: 'string', default: 'x', required: false }]);
  const text = fc.string({ unit: fc.constantFrom(...'a "\\\n\r\t`$={}né') });
  fc.assert(
    fc.property(text, (value) => {
      expect(paramsFromText(paramsText(form, { NOTE: value })).values).toEqual([{ name: 'NOTE', value }]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a field that was left alone is left to the workflow', () => {
  const form = formOf([
    { name: 'SIZE', type: 'integer', default: 3, required: false },
    { name: 'TODAY', type: 'string', default: 'never', required: true, computed: true },
    { name: 'constructor', type: 'boolean', required: false },
  ]);
  expect(form.required).toEqual([]);
  expect(paramsText(form, { TODAY: '' })).toBe('');
  expect(paramsText(form, { SIZE: '4', constructor: 'false' })).toBe('SIZE="4" constructor="false"');
});
