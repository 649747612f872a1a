import { expect, test } from 'vitest';
import { fitEnvironment } from './environment.ts';

test('variables that together are longer than any string can be are withheld', () => {
  const large = 'x'.repeat(2 ** 20);
  const outputs = new Map(Array.from({ length: 600 }, (_, index) => [`OUT_${index}`, large]));
  const { env, withheld } = fitEnvironment(new Map([['SMALL', 'yes']]), outputs);
  expect([env, withheld.size]).toEqual([{ SMALL: 'yes' }, 600]);
});

test('a small variable that holds a NUL is withheld', () => {
  expect(fitEnvironment(new Map(Object.entries({ A: 'a', B: 'b\0' }))).env).toEqual({ A: 'a' });
});
