import type { Variables } from './scope.ts';

/** A read-only map that looks names up in its sources, and builds a real `Map` only when it is iterated. */
export abstract class VariablesView implements Variables {
  abstract get(name: string): string | undefined;
  protected abstract toMap(): Map<string, string>;

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  get size(): number {
    return this.toMap().size;
  }

  keys(): MapIterator<string> {
    return this.toMap().keys();
  }

  values(): MapIterator<string> {
    return this.toMap().values();
  }

  entries(): MapIterator<[string, string]> {
    return this.toMap().entries();
  }

  [Symbol.iterator](): MapIterator<[string, string]> {
    return this.entries();
  }

  forEach(visit: (value: string, name: string, all: Variables) => void): void {
    for (const [name, value] of this.toMap()) visit(value, name, this);
  }
}

/** Stacked variables: a later layer overrides an earlier one, and `set` overrides them all. */
export class LayeredVariables extends VariablesView {
  private readonly top = new Map<string, string>();
  private readonly layers: readonly Variables[];

  constructor(...layers: readonly Variables[]) {
    super();
    this.layers = [...layers, this.top];
  }

  get(name: string): string | undefined {
    return this.layers.findLast((layer) => layer.has(name))?.get(name);
  }

  set(name: string, value: string): this {
    this.top.set(name, value);
    return this;
  }

  protected toMap(): Map<string, string> {
    const merged = new Map<string, string>();
    for (const layer of this.layers) for (const [name, value] of layer) merged.set(name, value);
    return merged;
  }
}
