import type { Json, JsonObject } from '../values/json.ts';
import type { Site } from './site.ts';

/** What surrounds an action's `with`, as written. */
export interface ActionPlace {
  /** The site of `with`. */
  readonly site: Site;
  /** With its custom action expanded, its defaults applied, and its runtime name as `name`. */
  readonly step: JsonObject;
  /** The document's root, over the base config, with the workflow's name as `name`. */
  readonly root: JsonObject;
}

/** A root key that an action owns, such as `harnesses`. Its value ends up in `Workflow.sections`. */
export interface SectionSpec {
  readonly schema: JsonObject;
  check(value: Json, site: Site, root: JsonObject): void;
}

/** A model or coding agent, and the most that it tells of what it uses. */
export interface Spender {
  readonly name: string;
  readonly reports: 'nothing' | 'tokens' | 'cost';
}

/** What the loader needs to know of an action. */
export interface ActionSpec {
  readonly name: string;
  readonly description: string;
  /** The JSON Schema of `with`, for editors. */
  readonly inputSchema: JsonObject;
  /** Reports what is wrong with `with`, and returns it with any inherited defaults filled in. */
  load(inputs: JsonObject, place: ActionPlace): JsonObject;
  /** The keys of `with` in which references are plain text. */
  literalInputs?(inputs: JsonObject): readonly string[];
  /** The named outputs that the action publishes, when they are known at load. */
  outputNames?(inputs: JsonObject): readonly string[];
  /** The workflows that the action may run as children, so that they are pinned with their caller. */
  calledWorkflows?(inputs: JsonObject): readonly string[];
  /** The models and coding agents that the action may call, as far as they are known at load. */
  spenders?(inputs: JsonObject, sections: JsonObject): readonly Spender[];
  readonly usesArtifacts?: boolean;
  readonly sections?: Readonly<Record<string, SectionSpec>>;
}

export type ActionCatalog = ReadonlyMap<string, ActionSpec>;
