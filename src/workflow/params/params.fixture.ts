import { load } from 'js-yaml';
import { recordingLocation } from '../forms/location.fixture.ts';
import { loadParams } from './load-params.ts';

export function read(yaml: string, files: Record<string, string> = {}) {
  const location = recordingLocation('params');
  return { set: loadParams(load(yaml), location, (path) => files[path]), errors: location.errors };
}
