import type { CallToolResult, ContentBlock, ToolAnnotations } from '@modelcontextprotocol/server';
import type * as z from 'zod';
import type { Engine } from '../runtime/context/engine.ts';
import { type Caller, denialReason, type Need } from '../services/access/roles.ts';
import type { ServerSettings } from '../settings/server-settings.ts';
import { Refusal } from '../values/failure.ts';
import { asToolError, type Operation } from './errors.ts';

export type Fields = Record<string, unknown>;

export interface Answer {
  readonly text: string;
  /** Resource links, and any image. */
  readonly attached: readonly ContentBlock[];
  readonly fields: Fields;
  /** The text has the data in it already. */
  readonly isWhole?: boolean;
}

export interface Tool {
  readonly operation: Operation;
  readonly description: string;
  readonly annotations: ToolAnnotations;
  readonly input: z.ZodObject;
  readonly required: readonly string[];
  /** Records the inputs that it has resolved in `echo`, which is part of the result even when the call fails. */
  run(call: Call, given: object, echo: Fields): Promise<Answer>;
}

const REFERENCES = ['dagu://reference/authoring', 'dagu://reference/tools', 'dagu://reference/notifications'];

export async function callTool(tool: Tool, call: Call, given: object): Promise<CallToolResult> {
  const echo: Fields = {};
  try {
    const { text, attached, fields, isWhole } = await tool.run(call, given, echo);
    const structuredContent = { ...echo, ...fields, references: REFERENCES };
    const content = [textBlock(text), ...attached, ...(isWhole ? [] : [dataBlock(structuredContent)])];
    return { content, structuredContent };
  } catch (error) {
    const { code, message, field, details } = asToolError(call.engine, tool.operation, error);
    const structuredContent = { code, message, ...echo, field, details };
    return { isError: true, content: [textBlock(message), dataBlock(structuredContent)], structuredContent };
  }
}

function textBlock(text: string): ContentBlock {
  return { type: 'text', text };
}

/**
 * Repeats the data as text, since many clients show the model only `content`. It goes last to keep Dagu's block order.
 */
function dataBlock(fields: Fields): ContentBlock {
  return textBlock(JSON.stringify(fields));
}

/** What a transport gives the tools. */
export interface ServerContext {
  readonly engine: Engine;
  readonly settings: ServerSettings;
  /** Registers work that must finish before the process exits: a call, or a run that a call started. */
  keep(work: { readonly rested?: Promise<void> }): void;
}

/** One request of one client. */
export interface Call extends ServerContext {
  readonly caller: Caller;
  /** The client has cancelled the request, or has gone. */
  readonly signal: AbortSignal;
}

export function requireAccess({ settings, caller }: Call, need: Need): void {
  const reason = denialReason(settings, caller, need);
  if (reason) throw new Refusal('forbidden', reason);
}
