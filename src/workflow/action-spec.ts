import type { Json, JsonObject } from '../values/json.ts';
import type { SourceLocation } from './problem.ts';

/** What an action can see of the workflow while its `with` is loaded. */
export interface ActionLoadContext {
  /** Where `with` is written. */
  readonly location: SourceLocation;
  /** The step, with its custom action expanded, its defaults applied, and its runtime name as `name`. */
  readonly step: JsonObject;
  /** The document's root, over the base config, with the workflow's name as `name`. */
  readonly root: JsonObject;
}

/** A root key that an action owns, such as `harnesses`. Its value ends up in `Workflow.sections`. */
export interface SectionSpec {
  readonly schema: JsonObject;
  check(value: Json, location: SourceLocation, root: JsonObject): void;
}

/** A coding agent that counts against a budget, and how much of its usage it reports. */
export interface UsageSource {
  readonly name: string;
  readonly reports: 'nothing' | 'tokens' | 'cost';
}

export interface ActionSpec {
  readonly name: string;
  readonly description: string;
  /** The JSON Schema of `with`, for editors. */
  readonly inputSchema: JsonObject;
  /** Reports what is wrong with `with`, and returns it with any inherited defaults filled in. */
  load(inputs: JsonObject, place: ActionLoadContext): JsonObject;
  /** The keys of `with` in which references are plain text. */
  literalInputs?(inputs: JsonObject): readonly string[];
  /** The named outputs that the action publishes, when they are known at load. */
  outputNames?(inputs: JsonObject): readonly string[];
  /** The workflows that the action may run as children, so that they are pinned with their caller. */
  calledWorkflows?(inputs: JsonObject): readonly string[];
  /** The models and coding agents that the action may call, as far as they are known at load. */
  usageSources?(inputs: JsonObject, sections: JsonObject): readonly UsageSource[];
  /** Why the action knows no coding agent of this name, in a document with this root. */
  whyNoAgent?(name: string, root: JsonObject): string | undefined;
  /** It touches nothing outside its run, so a test runs it without a mock. */
  readonly isPure?: boolean;
  readonly usesArtifacts?: boolean;
  /** It runs a coding agent, which edits its working directory, logs its activity and has a conversation to continue. */
  readonly isCodingAgent?: boolean;
  readonly sections?: Readonly<Record<string, SectionSpec>>;
}

export type ActionCatalog = ReadonlyMap<string, ActionSpec>;
