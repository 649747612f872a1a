import { VariablesView } from '../values/layered-variables.ts';

type Entries = Iterable<readonly [name: string, value: string]>;

/** The variables visible at one step of a chain. The steps share one table, and each sees a prefix of it. */
export class ChainVariables extends VariablesView {
  private constructor(
    private readonly table: Map<string, { readonly value: string; readonly position: number }>,
    private readonly length: number,
  ) {
    super();
  }

  static of(entries: Entries): ChainVariables {
    return new ChainVariables(new Map(), 0).extended(entries);
  }

  override get size(): number {
    return this.length;
  }

  get(name: string): string | undefined {
    const entry = this.table.get(name);
    return entry && entry.position < this.length ? entry.value : undefined;
  }

  /** Adds the entries whose names are new. The table is copied only where the chain forks. */
  extended(entries: Entries): ChainVariables {
    const added = [...entries].filter(([name]) => !this.has(name));
    if (added.length === 0) return this;
    const table = this.length === this.table.size ? this.table : new Map([...this.table].slice(0, this.length));
    for (const [name, value] of added) table.set(name, { value, position: table.size });
    return new ChainVariables(table, table.size);
  }

  sharesTableWith(other: ChainVariables | undefined): boolean {
    return this.table === other?.table;
  }

  protected toMap(): Map<string, string> {
    const variables = new Map<string, string>();
    for (const [name, { value, position }] of this.table) {
      if (position >= this.length) break;
      variables.set(name, value);
    }
    return variables;
  }
}
