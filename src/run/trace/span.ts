export type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

/** A finished span. It holds names, figures and outcomes, and never a text that a person, a model or a command wrote. */
export interface Span {
  readonly id: string;
  readonly parentId?: string;
  readonly name: string;
  /** It is a request to a remote service. */
  readonly isClient?: boolean;
  readonly start: number;
  readonly end: number;
  readonly attributes: Attributes;
  /** The kind of failure, if it failed. */
  readonly errorType?: string;
}

export type OpenSpan = Omit<Span, 'end' | 'errorType'>;

/** A coding agent's use of one tool. It has no `end` if the agent ended first. */
export interface ToolCall {
  readonly name: string;
  readonly start: number;
  readonly end?: number;
  readonly hasFailed?: boolean;
}

/** What a traced run records of a call to a model or a coding agent, besides its usage. */
export interface CallTiming {
  readonly start?: number;
  readonly hasFailed?: boolean;
  readonly tools?: readonly ToolCall[];
}
