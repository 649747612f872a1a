import { parseSync, Visitor } from 'vite';

/**
 * In Node 20, every object made by `{ ...a, b }` gets a hidden class of its own, which slows whatever reads it and
 * fills the heap. With an empty spread in front, the literal means the same and its objects share one.
 */
export function withStableShapes(script: string): string {
  const starts: number[] = [];
  new Visitor({
    ObjectExpression({ properties: [first, second] }): void {
      if (first?.type === 'SpreadElement' && second) starts.push(first.start);
    },
  }).visit(parseSync('script.cjs', script).program);
  starts.sort((a, b) => a - b);
  return [0, ...starts].map((start, index) => script.slice(start, starts[index])).join('...null,');
}
