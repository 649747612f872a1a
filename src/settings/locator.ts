import { parseJson } from '../values/exact-json.ts';
import { isObject } from '../values/json.ts';
import type { Variables } from '../values/scope.ts';
import type { Home } from './home.ts';

const PINNED = 'REPRISE_PINNED_PATHS';

/** Collects the paths that another process could not work out from the home alone, and reads those of a parent. */
export class Locator {
  private readonly absolute: Record<string, string> = {};
  private readonly pins: Record<string, string> = {};

  constructor(
    private readonly home: Home,
    host: Variables,
  ) {
    // Pins hold for one home only: a step that names another must not write to this one's store.
    const inherited = parseJson(host.get(PINNED) ?? 'null');
    if (!isObject(inherited) || inherited.home !== home.configDir) return;
    for (const [key, path] of Object.entries(inherited)) if (typeof path === 'string') this.pins[key] = path;
  }

  pinned(key: string): string | undefined {
    return this.pins[key];
  }

  /** Hands a path on: in the variable that names it, if the host has one, and otherwise as a pin. */
  record(key: string, path: string, variable: string | undefined): string {
    if (variable) this.absolute[variable] = path;
    else this.pins[key] = path;
    return path;
  }

  variables(): Record<string, string> {
    const hasPins = Object.keys(this.pins).length > 0;
    const pinned = JSON.stringify({ ...this.pins, home: this.home.configDir });
    return { ...this.home.locator, ...this.absolute, ...(hasPins && { [PINNED]: pinned }) };
  }
}
