import { Failure } from '../failure.ts';
import type { Json } from '../json.ts';
import { executeTemplate } from './execute.ts';
import type { Functions } from './functions/signature.ts';
import { type FunctionSet, functionsOf } from './functions/table.ts';
import { parseTemplate } from './parse.ts';
import { type Template, TemplateFailure } from './syntax.ts';
import { valueFromJson } from './value.ts';

interface TemplateOptions {
  /** `custom-action` has `json` and Sprig's own `split`; `render`, the default, has those of `template.render`. */
  readonly dialect?: FunctionSet;
  /** The keys of `with.data`, for a hint when one is written without its dot. */
  readonly dataKeys?: readonly string[];
}

/** Renders a Go text/template. A missing key is a Failure, like every other fault. */
export function renderTemplate(text: string, data: Json, options: TemplateOptions = {}): string {
  if (!text.includes('{{')) return text;
  const functions = functionsOf(options.dialect ?? 'render');
  const template = parse(text, functions, options.dataKeys);
  try {
    return executeTemplate(template, valueFromJson(data), functions);
  } catch (error) {
    throw described(error, 'execution', text);
  }
}

export function checkTemplate(text: string, options: TemplateOptions = {}): string | undefined {
  try {
    parse(text, functionsOf(options.dialect ?? 'render'), options.dataKeys);
    return undefined;
  } catch (error) {
    if (error instanceof Failure) return error.message;
    throw error;
  }
}

function parse(text: string, functions: Functions, dataKeys: readonly string[] = []): Template {
  try {
    return parseTemplate(text, (name) => {
      if (functions.has(name)) return undefined;
      const hint = dataKeys.includes(name) ? `; "${name}" is a with.data key and needs a leading dot: .${name}` : '';
      return `function "${name}" not defined${hint}`;
    });
  } catch (error) {
    throw described(error, 'parse', text);
  }
}

function described(error: unknown, phase: string, text: string): unknown {
  if (!(error instanceof Failure)) return error;
  const line = error instanceof TemplateFailure ? `line ${text.slice(0, error.offset).split('\n').length}: ` : '';
  return new Failure(`template: ${phase} error: ${line}${error.message}`);
}
