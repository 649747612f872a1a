import { emptyScope, type Scope, type StepValues } from './scope.ts';

type Texts = Record<string, string>;

export const mapOf = (texts: Texts = {}) => new Map(Object.entries(texts));

export function scopeOf(
  parts: {
    consts?: Texts;
    params?: Texts;
    variables?: Texts;
    inherited?: Texts;
    context?: Texts;
    steps?: Record<string, Omit<StepValues, 'outputs'> & { outputs?: Texts }>;
  },
  rest: Partial<Scope> = {},
): Scope {
  const steps = new Map(
    Object.entries(parts.steps ?? {}).map(([id, step]) => [id, { ...step, outputs: mapOf(step.outputs) }]),
  );
  return {
    ...emptyScope,
    consts: mapOf(parts.consts),
    params: mapOf(parts.params),
    declaredParams: new Set(Object.keys(parts.params ?? {})),
    variables: mapOf(parts.variables),
    inherited: mapOf(parts.inherited),
    context: mapOf(parts.context),
    step: (id) => steps.get(id),
    ...rest,
  };
}
