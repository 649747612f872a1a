import { isObject, type Json } from '../../values/json.ts';
import { loadParams } from '../params/load-params.ts';
import { noParams, type ParamSet } from '../params/param-set.ts';
import { asWritten, type Field } from '../source/field.ts';
import { directoryOf, resolvePath, type WorkflowSource } from '../source/workflow-source.ts';

/** A schema file is looked for in the root `working_dir`, then beside the file that names it. */
export function loadRootParams(root: Field, source: WorkflowSource): ParamSet {
  const field = root.get('params');
  if (!field) return noParams;
  const beside = directoryOf(field.file);
  const workingDir = root.trimmed('working_dir');
  const isLiteral = workingDir !== undefined && !/^~|\$/.test(workingDir);
  const directories = isLiteral
    ? [resolvePath(source.checkout ?? directoryOf(source.path), workingDir), beside]
    : [beside];
  const read = (path: string): string | undefined =>
    directories.reduce<string | undefined>((text, dir) => text ?? source.readFile(resolvePath(dir, path)), undefined);
  return field.tryOrReport(() => loadParams(keepingSpellings(field), field, read)) ?? noParams;
}

/** Untyped values are text, so `1.10` must not become `1.1`. Schemas and numeric declarations keep their numbers. */
function keepingSpellings(field: Field): Json {
  if (!Array.isArray(field.value)) {
    const isSchema = field.entries().some(([key, { value }]) => key === 'schema' || isObject(value));
    return isSchema ? field.object : asWritten(field);
  }
  return field.items().map((item) => {
    if (!item.has('name')) return asWritten(item);
    if ((item.string('type') ?? 'string') !== 'string') return item.object;
    const texts = item.entries().filter(([key]) => key === 'default' || key === 'enum');
    return { ...item.object, ...Object.fromEntries(texts.map(([key, part]) => [key, asWritten(part)])) };
  });
}
