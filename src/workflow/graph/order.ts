/** For each step, the indexes of the steps that it depends on. */
export type Parents = readonly (readonly number[])[];

export interface Ordering {
  /** Each step after all of its parents. Steps on or after a cycle are left out. */
  readonly order: readonly number[];
  /** Steps of which each depends on the next, and the last on the first. */
  readonly cycle?: readonly number[];
}

export function orderSteps(parents: Parents): Ordering {
  const waiting = parents.map((own) => own.length);
  const children = parents.map((): number[] => []);
  for (const [step, own] of parents.entries()) for (const parent of own) children[parent]?.push(step);
  const order = waiting.flatMap((count, step) => (count === 0 ? [step] : []));
  for (const step of order) {
    for (const child of children[step] ?? []) {
      waiting[child] = (waiting[child] ?? 0) - 1;
      if (waiting[child] === 0) order.push(child);
    }
  }
  if (order.length === parents.length) return { order };

  // Every step that still waits has a parent that waits too, so following those must come round.
  const walked = new Map<number, number>();
  let step = waiting.findIndex((count) => count > 0);
  while (!walked.has(step)) {
    walked.set(step, walked.size);
    step = parents[step]?.find((parent) => waiting[parent] !== 0) ?? step;
  }
  return { order, cycle: [...walked.keys()].slice(walked.get(step)) };
}

export interface AncestryQuestion {
  readonly ancestor: number;
  readonly step: number;
}

const BITS = 32;

/**
 * The questions whose `ancestor` is upstream of their `step`. A search for each would be quadratic on a long chain,
 * so ancestors are followed 32 at a time, as bits, through only the stretch of the order that their questions span.
 */
export function whichAreUpstream<Question extends AncestryQuestion>(
  questions: readonly Question[],
  parents: Parents,
  order: readonly number[],
): Set<Question> {
  const upstream = new Set<Question>();
  if (questions.length === 0) return upstream;
  const rank = new Int32Array(parents.length);
  for (const [position, step] of order.entries()) rank[step] = position;
  const byRank = new Map<number, Question[]>();
  for (const question of questions) {
    const asked = byRank.get(rank[question.ancestor] ?? 0);
    if (asked) asked.push(question);
    else byRank.set(rank[question.ancestor] ?? 0, [question]);
  }
  const ranks = [...byRank.keys()].sort((a, b) => a - b);
  const parentRanks = order.map((step) => (parents[step] ?? []).map((parent) => rank[parent] ?? 0));
  const reached = new Int32Array(order.length);
  for (let start = 0; start < ranks.length; start += BITS) {
    const batch = ranks.slice(start, start + BITS);
    const asked = batch.map((position) => byRank.get(position) ?? []);
    const first = batch[0] ?? 0;
    const last = asked.flat().reduce((most, { step }) => Math.max(most, rank[step] ?? 0), batch.at(-1) ?? 0);
    for (const [bit, position] of batch.entries()) reached[position] = 1 << bit;
    for (let position = first; position <= last; position++) {
      let bits = reached[position] ?? 0;
      for (const parent of parentRanks[position] ?? []) bits |= reached[parent] ?? 0;
      reached[position] = bits;
    }
    for (const [bit, group] of asked.entries()) {
      for (const question of group) {
        const isReached = (reached[rank[question.step] ?? 0] ?? 0) & (1 << bit);
        if (isReached && question.step !== question.ancestor) upstream.add(question);
      }
    }
    reached.fill(0, first, last + 1);
  }
  return upstream;
}
