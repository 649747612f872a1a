/** A trie node: the longest suffix of the input so far that is a prefix of some needle. */
export interface SearchState {
  readonly edges: Map<number, SearchState>;
  readonly depth: number;
  /** The index of one needle that has this prefix. */
  readonly needle: number;
  fallback?: SearchState;
  /** The longest needle that ends here. */
  match?: { readonly needle: number; readonly length: number };
  /** The longest suffix of the input that more input could still turn into a match. */
  unfinished?: SearchState;
}

/** Aho-Corasick search: every needle at once, in one pass over bytes or UTF-16 units, however the needles overlap. */
export class NeedleSearch {
  readonly start: SearchState = { edges: new Map(), depth: 0, needle: 0 };
  /** Most units begin no needle, and this spares them a map look-up. */
  private readonly mayBegin = new Uint8Array(256);

  constructor(needles: readonly (Uint8Array | Uint16Array)[]) {
    needles.forEach((units, needle) => {
      this.add(units, needle);
    });
    const queue = [this.start];
    for (const parent of queue) {
      for (const [unit, state] of parent.edges) {
        state.fallback = parent.fallback ? this.next(parent.fallback, unit) : this.start;
        state.match ??= state.fallback.match;
        state.unfinished = state.edges.size > 0 ? state : state.fallback.unfinished;
        queue.push(state);
      }
    }
  }

  next(from: SearchState, unit: number): SearchState {
    if (from === this.start && this.mayBegin[unit & 255] === 0) return from;
    for (let state: SearchState | undefined = from; state; state = state.fallback) {
      const found = state.edges.get(unit);
      if (found) return found;
    }
    return this.start;
  }

  private add(units: Uint8Array | Uint16Array, needle: number): void {
    let state = this.start;
    for (const unit of units) {
      if (state === this.start) this.mayBegin[unit & 255] = 1;
      const child = state.edges.get(unit) ?? { edges: new Map(), depth: state.depth + 1, needle };
      state.edges.set(unit, child);
      state = child;
    }
    state.match ??= { needle, length: units.length };
  }
}
