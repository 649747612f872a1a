import type { CallToolResult, ContentBlock, ToolAnnotations } from '@modelcontextprotocol/server';
import type * as z from 'zod';
import type { Call } from './call.ts';
import { asFault, type Operation } from './errors.ts';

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
  /** It puts in `echo` what it has resolved so far, which goes into its result whether or not it fails. */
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
    const { code, message, field, details } = asFault(call.engine, tool.operation, error);
    const structuredContent = { code, message, ...echo, field, details };
    return { isError: true, content: [textBlock(message), dataBlock(structuredContent)], structuredContent };
  }
}

function textBlock(text: string): ContentBlock {
  return { type: 'text', text };
}

/** Many clients show the model nothing but the content. It comes last, so that the rest stands where Dagu has it. */
function dataBlock(fields: Fields): ContentBlock {
  return textBlock(JSON.stringify(fields));
}
