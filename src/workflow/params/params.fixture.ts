import { load } from 'js-yaml';
import { recordingSite } from '../forms/site.fixture.ts';
import { loadParams } from './load-params.ts';

export function read(yaml: string, files: Record<string, string> = {}) {
  const site = recordingSite('params');
  return { set: loadParams(load(yaml), site, (path) => files[path]), errors: site.errors };
}
