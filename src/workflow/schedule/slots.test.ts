import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { timeText } from '../../values/time.ts';
import { ScheduleSlots } from './slots.ts';
import { DAY, MINUTE } from './wall-clock.ts';

const at = Date.parse;
const slots = (expression, zone = 'UTC') => new ScheduleSlots([{ expression, zone }]);

function following(expression, zone, from, count) {
  const entry = slots(expression, zone);
  const found = [entry.after(at(from))];
  while (found.length < count) found.push(entry.after(found.at(-1)));
  return found.map((slot) => timeText(slot).slice(5, 16));
}

test.each([
  ['15 6 * * 1-5', ['01-01T06:15', '01-04T06:15']],
  ['0 0 * * SUN', ['01-03T00:00', '01-10T00:00']],
  ['0   0 ? feb *', ['02-01T00:00', '02-02T00:00']],
  ['5/20 * * * *', ['01-01T00:05', '01-01T00:25', '01-01T00:45']],
  ['0 0 2 * mon', ['01-02T00:00', '01-04T00:00', '01-11T00:00']],
  ['@hourly', ['01-01T01:00', '01-01T02:00']],
  ['@midnight', ['01-02T00:00']],
  ['@weekly', ['01-03T00:00']],
  ['@monthly', ['02-01T00:00']],
  ['@annually', ['01-01T00:00']],
  ['@every 1h30m', ['01-01T01:30', '01-01T03:00']],
])('%s', (expression, expected) => {
  expect(following(expression, 'UTC', '2027-01-01T00:00Z', expected.length)).toEqual(expected);
});

test('a day that never comes has no slots, and one that seldom does is found both ways', () => {
  const now = at('2027-01-01T00:00Z');
  expect(slots('0 0 30 2 *', 'Europe/Oslo').after(now)).toBe(Number.POSITIVE_INFINITY);
  expect(slots('0 0 30 2 *', 'Europe/Oslo').before(now)).toBeUndefined();
  expect(slots('0 0 29 2 *').after(now)).toBe(at('2028-02-29T00:00Z'));
  expect(slots('0 0 29 2 *').before(now)).toBe(at('2024-02-29T00:00Z'));
});

test('the newest slots of ten years are found without a walk through them all', () => {
  const now = at('2027-01-01T00:00Z');
  expect(slots('* * * * *').between(now - 3650 * DAY, now, 2)).toEqual([now - 2 * MINUTE, now - MINUTE]);
});

// In 2027 Oslo skips 02:00 to 03:00 at 01:00Z on 28 March, and repeats that hour from 01:00Z on 31 October.
describe('when the clocks change', () => {
  test.each([
    ['30 2 * * *', '2027-03-27T00:00Z', ['03-27T01:30', '03-28T01:00', '03-29T00:30']],
    ['0,30 2,3 * * *', '2027-03-28T00:00Z', ['03-28T01:00', '03-28T01:30', '03-29T00:00']],
    ['30 * * * *', '2027-03-28T00:00Z', ['03-28T00:30', '03-28T01:30', '03-28T02:30']],
    ['30 2 * * *', '2027-10-30T00:00Z', ['10-30T00:30', '10-31T00:30', '11-01T01:30']],
    ['30 2 * * *', '2027-10-31T01:10Z', ['11-01T01:30']],
    ['*/30 * * * *', '2027-10-31T00:00Z', ['10-31T00:30', '10-31T01:00', '10-31T01:30', '10-31T02:00']],
  ])('%s after %s', (expression, from, expected) => {
    expect(following(expression, 'Europe/Oslo', from, expected.length)).toEqual(expected);
  });

  test('slots are those that reading a wall clock every minute gives', () => {
    const changes = fc.constantFrom(
      ['America/New_York', '2027-03-14T07:00Z'],
      ['America/New_York', '2027-11-07T06:00Z'],
      ['Australia/Lord_Howe', '2027-04-03T15:00Z'],
      ['Australia/Lord_Howe', '2027-10-02T15:30Z'],
      ['America/Havana', '2027-03-14T05:00Z'],
      ['America/Havana', '2027-11-07T05:00Z'],
      ['Pacific/Auckland', '2027-04-03T14:00Z'],
      ['Pacific/Auckland', '2027-09-25T14:00Z'],
    );
    const some = (max) => fc.uniqueArray(fc.nat(max), { minLength: 1, maxLength: 3 });
    const property = fc.property(changes, some(59), fc.option(some(4)), ([timeZone, change], minutes, hours) => {
      const format = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' });
      const wallAt = (time) => at(`${format.format(time).replace(' ', 'T')}Z`);
      const matches = (wall) =>
        minutes.includes(new Date(wall).getUTCMinutes()) && (!hours || hours.includes(new Date(wall).getUTCHours()));
      const [from, to] = [at(change) - 300 * MINUTE, at(change) + 300 * MINUTE];
      const expected = [];
      let reached = wallAt(from);
      for (let time = from + MINUTE; time < to; time += MINUTE) {
        const wall = wallAt(time);
        const fresh = Array.from({ length: (wall - reached) / MINUTE }, (_, index) => wall - index * MINUTE);
        if (hours ? fresh.some(matches) : matches(wall)) expected.push(time);
        reached = Math.max(reached, wall);
      }
      const entry = slots(`${minutes} ${hours ?? '*'} * * *`, timeZone);
      expect(entry.between(from, to, 1000)).toEqual(expected);
      expect(expected.slice(1).map((slot) => entry.before(slot))).toEqual(expected.slice(0, -1));
    });
    fc.assert(property, { seed: 7, numRuns: 60 });
  });
});
