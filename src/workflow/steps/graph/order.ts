/** For each step, the indexes of the steps that it depends on. */
export type Parents = readonly (readonly number[])[];

interface Ordering {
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

  // Every unordered step has an unordered parent, so following those must reach a cycle.
  const walked = new Map<number, number>();
  let step = waiting.findIndex((count) => count > 0);
  while (!walked.has(step)) {
    walked.set(step, walked.size);
    step = parents[step]?.find((parent) => waiting[parent] !== 0) ?? step;
  }
  return { order, cycle: [...walked.keys()].slice(walked.get(step)) };
}

export interface AncestryQuery {
  readonly ancestor: number;
  readonly step: number;
}

const BITS = 32;

/**
 * The queries whose `ancestor` is upstream of their `step`. One search each would be quadratic on a long chain, so 32
 * ancestors are traced at a time, as a bit mask, over only the part of the order that their queries span.
 */
export function whichAreUpstream<Query extends AncestryQuery>(
  queries: readonly Query[],
  parents: Parents,
  order: readonly number[],
): Set<Query> {
  const upstream = new Set<Query>();
  if (queries.length === 0) return upstream;
  const rank = new Int32Array(parents.length);
  for (const [position, step] of order.entries()) rank[step] = position;
  const byRank = new Map<number, Query[]>();
  for (const query of queries) {
    const asked = byRank.get(rank[query.ancestor] ?? 0);
    if (asked) asked.push(query);
    else byRank.set(rank[query.ancestor] ?? 0, [query]);
  }
  const ranks = [...byRank.keys()].sort((a, b) => a - b);
  const parentRanks = order.map((step) => (parents[step] ?? []).map((parent) => rank[parent] ?? 0));
  const reached = new Int32Array(order.length);
  for (let start = 0; start < ranks.length; start += BITS) {
    const batch = ranks.slice(start, start + BITS);
    const asked = batch.map((position) => byRank.get(position) ?? []);
    const first = batch[0] ?? 0;
    const last = asked.flat().reduce((max, { step }) => Math.max(max, rank[step] ?? 0), batch.at(-1) ?? 0);
    for (const [bit, position] of batch.entries()) reached[position] = 1 << bit;
    for (let position = first; position <= last; position++) {
      let bits = reached[position] ?? 0;
      for (const parent of parentRanks[position] ?? []) bits |= reached[parent] ?? 0;
      reached[position] = bits;
    }
    for (const [bit, group] of asked.entries()) {
      for (const query of group) {
        const isReached = (reached[rank[query.step] ?? 0] ?? 0) & (1 << bit);
        if (isReached && query.step !== query.ancestor) upstream.add(query);
      }
    }
    reached.fill(0, first, last + 1);
  }
  return upstream;
}
