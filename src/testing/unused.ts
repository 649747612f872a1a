import type { Plan } from './plan.ts';

/** The lists of a mock that give one entry for each use. */
const LISTS = ['results', 'reviews', 'turns', 'verify'] as const;
export type AnswerList = (typeof LISTS)[number];

/**
 * The first entry that the run never took from each of the case's own lists, such as `mocks.write.results[2]`. The
 * file's mocks serve other cases too, and a lone entry is required even of a step that is not reached.
 */
export function unusedAnswers({ testCase, steps }: Plan, usesOf: (key: string, list: AnswerList) => number): string[] {
  return Object.entries(testCase.mocks ?? {}).flatMap(([spelling, mock]) => {
    // The candidates of `best_of` share their step's mock.
    const keys = [...steps].filter(([, handling]) => handling.mock === mock).map(([key]) => key);
    return LISTS.flatMap((list) => {
      const used = Math.max(0, ...keys.map((key) => usesOf(key, list)));
      return (mock[list]?.length ?? 0) > Math.max(1, used) ? [`mocks.${spelling}.${list}[${used}]`] : [];
    });
  });
}
