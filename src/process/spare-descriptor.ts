import { closeSync, openSync } from 'node:fs';
import { hasCode } from '../values/failure.ts';

let spare: number | undefined;

/**
 * Lets `read` open one file even when the process has used up its descriptors. Without that, a keeper could not end
 * the steps that hold them, and an engine would take every process for dead.
 */
export function withSpareDescriptor<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (spare === undefined || !hasCode(error, 'EMFILE')) throw error;
    closeSync(spare);
    spare = undefined;
    return read();
  } finally {
    spare ??= reserve();
  }
}

function reserve(): number | undefined {
  try {
    return openSync('/dev/null', 'r');
  } catch {
    return undefined;
  }
}
