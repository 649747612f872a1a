import type { Value } from './value.ts';

/** The `$variables` of one block, over those of the blocks around it. */
export class VariableScope {
  #values?: Map<string, Value>;

  constructor(private readonly outer?: VariableScope) {}

  declare(name: string, value: Value): this {
    this.#values ??= new Map();
    this.#values.set(name, value);
    return this;
  }

  get(name: string): Value | undefined {
    return this.#values?.has(name) ? this.#values.get(name) : this.outer?.get(name);
  }

  /** False when no block declares the name. */
  assign(name: string, value: Value): boolean {
    if (!this.#values?.has(name)) return this.outer?.assign(name, value) ?? false;
    this.#values.set(name, value);
    return true;
  }
}
